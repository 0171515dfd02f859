import type { estypes } from "@elastic/elasticsearch";
import { z } from "zod";
import type { Tx } from "../../adapters/database.js";
import { MAX_QUERY_LENGTH, MAX_TERMS, readTerms } from "../../domain/search-terms.js";
import { type DocumentRecord, findDocuments, judgeAt, standingOf } from "../../records/documents/documents.js";
import { Status } from "../documents/document.js";
import { DateOrTime, Id } from "../http/fields.js";
import { paging } from "../http/paging.js";
import { Problem } from "../http/problem.js";
import { route } from "../http/route.js";
import type { QueryServices } from "../services.js";
import { contentHighlights, Highlight, metadataHighlights } from "./highlights.js";
import { type Asker, type Facet, FACETS, requestFor } from "./query.js";

/** Each is checked against the database on every search. */
const MAX_BEHIND = 10_000;

const Counts = z.array(z.object({ value: z.string(), count: z.int() }));

const Hit = z.object({
  id: z.uuid(),
  register: z.string(),
  name: z.string(),
  class: z.string(),
  capturedAt: z.iso.datetime(),
  status: Status,
  canRead: z.boolean(),
  matched: z.array(z.enum(["metadata", "content"])),
  highlights: z.array(Highlight),
});

export const SearchResults = z
  .object({
    items: z.array(Hit),
    next: z.string().nullable(),
    total: z.int(),
    facets: z.object({ class: Counts, capturer: Counts, signer: Counts, status: Counts }),
  })
  .meta({ id: "SearchResults" });

type SearchResults = z.infer<typeof SearchResults>;

const Cursor = z
  .string()
  .regex(/^\d{1,6}_\d{1,14}_[\da-f-]{36}$/, "Must be the `next` of an earlier page.")
  .transform((cursor) => cursor.split("_").map((part, index) => (index < 2 ? Number(part) : part)));

export const searchDocuments = route({
  method: "GET",
  path: "/v1/search",
  operationId: "searchDocuments",
  tag: "Search",
  summary: "Find documents by their metadata, and by the content that you may read",
  query: z.strictObject({
    q: z
      .string()
      .default("")
      .describe(
        `Words, "phrases" and -exclusions. The first ${MAX_TERMS} terms and ${MAX_QUERY_LENGTH} characters count.`,
      ),
    mode: z.enum(["text"], "Must be text.").optional(),
    class: Id.optional(),
    capturer: Id.optional(),
    signer: Id.optional(),
    status: Status.optional(),
    from: DateOrTime.optional().describe("Captured from this time, or this day in the tenant's zone."),
    to: DateOrTime.optional().describe("Captured up to this time, or the end of this day."),
    limit: paging.limit.unwrap().default(20),
    cursor: Cursor.optional(),
  }),
  responses: { 200: { description: "A page of hits, the best and then the newest first.", schema: SearchResults } },
  problems: { 503: "`index_missing`, `index_behind`" },

  async handle({ caller: { tenantId, userId }, query: { q, ...query } }, { database, search }: QueryServices) {
    const terms = readTerms(q);
    const isAllPunctuation = q.trim() !== "" && terms.wanted.length + terms.unwanted.length === 0;
    const { asker, hasIndex } = await database.withTenant(tenantId, (tx) => askerOf(tx, userId));
    if (isAllPunctuation || !hasIndex)
      return { status: 200, body: { items: [], next: null, total: 0, facets: facetsOf({}) } };
    const found = await search.query(tenantId, requestFor({ ...query, terms }, asker));
    if (!found)
      throw new Problem(503, "index_missing", "The search index is gone. An operator must run: lacre reindex");

    const hits = found.hits.hits.slice(0, query.limit);
    const documents = await database.withTenant(tenantId, (tx) =>
      findDocuments(
        tx,
        hits.flatMap(({ _id }) => _id ?? []),
      ),
    );
    const byId = new Map(documents.map((document) => [document.id, document]));
    const items = hits.flatMap((hit) => {
      const document = byId.get(hit._id ?? "");
      const item = document && hitView(hit, document, judgeAt(asker)(document));
      // One whose grant was revoked during this very search has matched nothing that may be shown.
      return item && (item.matched.length > 0 || terms.wanted.length === 0) ? item : [];
    });
    const next = found.hits.hits.length > query.limit ? (hits.at(-1)?.sort?.join("_") ?? null) : null;
    const { value: total } = found.hits.total as estypes.SearchTotalHits;
    return { status: 200, body: { items, next, total, facets: facetsOf(found.aggregations ?? {}) } };
  },
});

async function askerOf(tx: Tx, userId: string): Promise<{ asker: Asker; hasIndex: boolean }> {
  const standing = await standingOf(tx, userId);
  const [{ timeZone, hasIndex, all }] = await tx.$queryRaw<[{ timeZone: string; hasIndex: boolean; all: string[] }]>`
    SELECT time_zone AS "timeZone", EXISTS (SELECT FROM search_indices) AS "hasIndex",
      ARRAY(SELECT document_id::text FROM search_backlog LIMIT ${MAX_BEHIND + 1}) AS "all"
    FROM tenants`;
  if (all.length > MAX_BEHIND)
    throw new Problem(503, "index_behind", "The search index is too far behind. Try again later.");
  const readable = (await findDocuments(tx, all)).filter(judgeAt(standing)).map(({ id }) => id);
  return { asker: { ...standing, timeZone, behind: { all, readable } }, hasIndex };
}

function hitView(hit: estypes.SearchHit, document: DocumentRecord, canRead: boolean): z.infer<typeof Hit> {
  const found = { metadata: metadataHighlights(hit), content: canRead ? contentHighlights(hit) : [] };
  const { id, register, name, classId, capturedAt, status } = document;
  return {
    id,
    register,
    name,
    class: classId,
    capturedAt: capturedAt.toISOString(),
    status: Status.parse(status),
    canRead,
    matched: (["metadata", "content"] as const).filter((part) => found[part].length > 0),
    highlights: [...found.metadata, ...found.content],
  };
}

function facetsOf(aggregations: Record<string, unknown>): SearchResults["facets"] {
  const counts = (name: string): z.infer<typeof Counts> => {
    const { buckets = [] } = (aggregations[name] ?? {}) as { buckets?: { key: string; doc_count: number }[] };
    return buckets.map(({ key, doc_count }) => ({ value: key, count: doc_count }));
  };
  return Object.fromEntries(Object.keys(FACETS).map((name) => [name, counts(name)])) as Record<
    Facet,
    z.infer<typeof Counts>
  >;
}
