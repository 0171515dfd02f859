import { type PDFDict, PDFName } from "pdf-lib";
import { type Item, listItems, nameOf } from "../form.js";
import { dictAt, nameAt } from "../objects.js";
import { listPages, type Page } from "../pages.js";
import type { Revision } from "../revisions/revision.js";
import { Comparison } from "./same.js";

/** What an update did. "content" is anything that is none of the others, and "unknown" is bytes outside any update. */
export type Change = "signatures" | "validation-data" | "metadata" | "form" | "annotations" | "content" | "unknown";

export interface Changes {
  kinds: Set<Change>;
  /** The full names of the fields that were filled in. */
  fields: string[];
}

/** A revision, with what every comparison needs of it. */
export interface Outline {
  revision: Revision;
  pages: Page[];
  items: Map<string, Item>;
}

export function outlineOf(revision: Revision): Outline {
  const pages = listPages(revision);
  return { revision, pages, items: listItems(revision, pages) };
}

const CATALOG_KEYS: Partial<Record<string, Change>> = {
  DSS: "validation-data",
  Metadata: "metadata",
  Version: "metadata",
  Extensions: "metadata",
  PieceInfo: "metadata",
  StructTreeRoot: "metadata",
};
/** What filling in a field, or signing one, rewrites. */
const FILLING_KEYS = ["V", "AP", "AS", "Ff", "F", "DA", "DR", "MK", "M", "I", "RV", "Lock"];
const INHERITED_KEYS = ["MediaBox", "CropBox", "Rotate", "Resources"];

export function changesBetween(before: Outline, after: Outline): Changes {
  const [old, now] = [before.revision, after.revision];
  const apart = [old.context.trailerInfo.Root, ...[...before.pages, ...before.items.values()].map(({ ref }) => ref)];
  const comparison = new Comparison(old.context, now.context, new Set(apart.filter(Boolean)));
  const changes: Changes = { kinds: new Set(), fields: [] };
  const { kinds } = changes;

  const samePages =
    before.pages.length === after.pages.length &&
    before.pages.every((page, index) => samePage(page, after.pages[index], comparison));
  if (!samePages || !comparison.same(old.context.trailerInfo.Encrypt, now.context.trailerInfo.Encrypt)) {
    return { kinds: new Set(["content"]), fields: [] };
  }
  if (!comparison.same(old.context.trailerInfo.Info, now.context.trailerInfo.Info)) kinds.add("metadata");
  for (const key of comparison.differences(old.catalog, now.catalog, ["Pages", "AcroForm"])) {
    kinds.add(CATALOG_KEYS[key] ?? "content");
  }
  const forms = [old, now].map(({ catalog }) => dictAt(catalog, "AcroForm"));
  for (const key of comparison.differences(forms[0], forms[1], ["Fields", "SigFlags"])) {
    kinds.add(["DR", "DA", "NeedAppearances"].includes(key) ? "metadata" : "form");
  }

  for (const key of new Set([...before.items.keys(), ...after.items.keys()])) {
    const item = after.items.get(key);
    const kind = changeTo(before.items.get(key), item, comparison);
    if (kind) kinds.add(kind);
    if (kind === "form" && item) changes.fields.push(nameOf(item));
  }
  return changes;
}

function samePage(old: Page, now: Page | undefined, comparison: Comparison): boolean {
  const shape = ({ mediaBox, cropBox, rotate }: Page): string =>
    JSON.stringify([mediaBox, cropBox ?? mediaBox, rotate]);
  return (
    old.ref === now?.ref &&
    shape(old) === shape(now) &&
    comparison.same(old.resources, now.resources) &&
    comparison.differences(old.dict, now.dict, ["Parent", "Annots", "Tabs", ...INHERITED_KEYS]).length === 0
  );
}

export const isTimestamp = (signature: PDFDict): boolean => nameAt(signature, "SubFilter") === "ETSI.RFC3161";

const signingOf = (signature: PDFDict): Change => (isTimestamp(signature) ? "validation-data" : "signatures");

function changeTo(old: Item | undefined, now: Item | undefined, comparison: Comparison): Change | undefined {
  if (!now) return old?.signature ? "content" : "annotations";
  if (!old) {
    if (now.signature) return signingOf(now.signature);
    // A field that only groups others shows nothing. Any other can be drawn over the page, as a note can.
    if (now.pages.length === 0 && now.dict.has(PDFName.of("Kids"))) return "metadata";
    return nameAt(now.dict, "FT") === "Sig" ? "form" : "annotations";
  }
  if (old.pages.join() !== now.pages.join()) return "annotations";
  const keys = comparison.differences(old.dict, now.dict, ["Kids", "P"]);
  if (keys.length === 0) return undefined;
  if (old.signature) return keys.includes("V") ? "content" : "annotations";
  if (now.signature && nameAt(old.dict, "FT", old.parent?.dict) === "Sig") return signingOf(now.signature);
  return old.inForm && keys.every((key) => FILLING_KEYS.includes(key)) ? "form" : "annotations";
}
