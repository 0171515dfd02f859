import type { estypes } from "@elastic/elasticsearch";
import { z } from "zod";

/** Indexed text has no noncharacters, so these cannot be a document's own. */
const [OPEN, CLOSE] = ["\uFDD0", "\uFDD1"];

export const HIGHLIGHTING = { pre_tags: [OPEN], post_tags: [CLOSE], fragment_size: 160, number_of_fragments: 1 };

export const Highlight = z
  .object({
    field: z.enum(["metadata", "attributes", "text"]),
    page: z.int().optional().describe("With `text`."),
    text: z.string().describe("Plain text, never HTML."),
    matches: z.array(z.object({ start: z.int(), end: z.int() })).describe("Places in `text`, in UTF-16 code units."),
  })
  .meta({ id: "Highlight" });

export type Highlight = z.infer<typeof Highlight>;

function unmark(fragment: string): Pick<Highlight, "text" | "matches"> {
  const [first = "", ...rest] = fragment.replaceAll("\n", " ").split(OPEN);
  let text = first;
  const matches = rest.map((part) => {
    const start = text.length;
    text += part.replace(CLOSE, "");
    return { start, end: start + part.indexOf(CLOSE) };
  });
  return { text, matches };
}

const fragmentsOf = (hit: estypes.SearchHit, field: string): ReturnType<typeof unmark>[] =>
  (hit.highlight?.[field] ?? []).map(unmark);

export const metadataHighlights = (hit: estypes.SearchHit): Highlight[] =>
  fragmentsOf(hit, "about").map((fragment) => ({ field: "metadata", ...fragment }));

export const contentHighlights = (hit: estypes.SearchHit): Highlight[] => [
  ...fragmentsOf(hit, "attributes").map((fragment) => ({ field: "attributes" as const, ...fragment })),
  ...(hit.inner_hits?.pages?.hits.hits ?? []).flatMap((page) =>
    fragmentsOf(page, "pages.text").map((fragment) => ({
      field: "text" as const,
      page: Number(page.sort?.[0]),
      ...fragment,
    })),
  ),
];
