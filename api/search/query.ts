// A search as the index is asked it. People's words go only into phrase matches, which have no syntax.
import type { estypes } from "@elastic/elasticsearch";
import { keysOfReader } from "../../domain/access-keys.js";
import type { Terms } from "../../domain/search-terms.js";
import type { Standing } from "../../records/documents/documents.js";
import { HIGHLIGHTING } from "./highlights.js";

type Query = estypes.QueryDslQueryContainer;

export const FACETS = { class: "class", capturer: "capturer", signer: "signers", status: "status" } as const;
export type Facet = keyof typeof FACETS;

const FACET_VALUES = 20;
const PAGES_HIGHLIGHTED = 3;

export interface Question extends Partial<Record<Facet | "from" | "to", string>> {
  terms: Terms;
  limit: number;
  cursor?: (number | string)[];
}

export interface Asker extends Standing {
  timeZone: string;
  /** The documents whose keys in the index may be out of date, and of them those that the asker may read. */
  behind: { all: string[]; readable: string[] };
}

const anyOf = (should: Query[]): Query => ({ bool: { should, minimum_should_match: 1 } });
const phrase = (field: string, query: string): Query => ({ match_phrase: { [field]: { query } } });
const scored = (filter: Query, boost: number): Query => ({ constant_score: { filter, boost } });
const onAPage = (query: Query, more?: object): Query => ({
  nested: { path: "pages", query, score_mode: "none", ...more },
});

const inMetadata = (term: string): Query => scored(phrase("about", term), 4);

const anywhere = (term: string): Query =>
  anyOf([inMetadata(term), scored(phrase("attributes", term), 2), scored(onAPage(phrase("pages.text", term)), 1)]);

function readableBy({ reader, defaultAccess, now, behind }: Asker): Query {
  const { keys, laterKeys } = keysOfReader(reader, defaultAccess);
  const declassified = {
    bool: { filter: [{ terms: { laterKeys } }, { range: { classifiedUntil: { lte: now.getTime() } } }] },
  };
  const indexed = {
    bool: { filter: anyOf([{ terms: { keys } }, declassified]), must_not: { ids: { values: behind.all } } },
  };
  return anyOf([indexed, { ids: { values: behind.readable } }]);
}

/** Of a document that the asker may not read, content neither matches, nor excludes, nor scores. */
function matching({ wanted, unwanted }: Terms, asker: Asker): Query {
  if (wanted.length + unwanted.length === 0) return { match_all: {} };
  const readable = readableBy(asker);
  const inARow = wanted.length > 1 ? [wanted.join(" ")] : [];
  const where = (find: (term: string) => Query, { filter = [], must_not = [] }: Record<string, Query[]>): Query => ({
    bool: { filter, must: wanted.map(find), should: inARow.map(find), must_not: [...must_not, ...unwanted.map(find)] },
  });
  return anyOf([where(anywhere, { filter: [readable] }), where(inMetadata, { must_not: [readable] })]);
}

function filtersOf(question: Question, { timeZone }: Asker): Query[] {
  const { from, to } = question;
  const chosen = Object.entries(FACETS).flatMap(([name, field]) => {
    const value = question[name as Facet];
    return value === undefined ? [] : { term: { [field]: value } };
  });
  if (!from && !to) return chosen;
  // A date stands for the whole of that day, where the tenant is. Java knows only a zone's canonical spelling.
  const bound = (time?: string): string | undefined =>
    time && (time.length === 10 ? `${time}||/d` : new Date(time).toISOString());
  const time_zone = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  return [...chosen, { range: { capturedAt: { gte: bound(from), lte: bound(to), time_zone } } }];
}

export function requestFor(question: Question, asker: Asker): estypes.SearchRequest {
  const { terms, limit, cursor } = question;
  const anyTerm = (field: string): Query => anyOf(terms.wanted.map((term) => phrase(field, term)));
  const highlight = (...fields: string[]): estypes.SearchHighlight => ({
    ...HIGHLIGHTING,
    fields: Object.fromEntries(fields.map((field) => [field, { highlight_query: anyTerm(field) }])),
  });
  const inner_hits = {
    size: PAGES_HIGHLIGHTED,
    _source: false,
    sort: ["pages.number"],
    highlight: highlight("pages.text"),
  };
  const hasWords = terms.wanted.length > 0;
  return {
    query: {
      bool: {
        must: matching(terms, asker),
        filter: filtersOf(question, asker),
        // It scores nothing. What it finds is shown only where the database allows.
        should: hasWords ? onAPage(anyTerm("pages.text"), { inner_hits, boost: 0 }) : [],
      },
    },
    highlight: hasWords ? highlight("about", "attributes") : undefined,
    aggs: Object.fromEntries(
      Object.entries(FACETS).map(([name, field]) => [name, { terms: { field, size: FACET_VALUES } }]),
    ),
    sort: ["_score", { capturedAt: "desc" }, { id: "desc" }],
    search_after: cursor,
    size: limit + 1,
    track_total_hits: true,
    _source: false,
  };
}
