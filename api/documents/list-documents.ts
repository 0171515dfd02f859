import { z } from "zod";
import type { Tx } from "../../adapters/database.js";
import { type DocumentRecord, judgeFor, type MayRead, WITH_GRANTS } from "../../records/documents/documents.js";
import { DateOrTime, ExternalId, Id, Sha256 } from "../http/fields.js";
import { listOf, pageOf, paging, type Position } from "../http/paging.js";
import { route } from "../http/route.js";
import type { QueryServices } from "../services.js";
import { Document, documentViews } from "./document.js";

const Filters = z.strictObject({
  externalId: ExternalId.optional(),
  originalSha256: Sha256.optional().describe("Matches only documents that you may read."),
  capturer: Id.optional().describe("A user's id."),
  capturedAfter: DateOrTime.optional().describe("A time, or a date for its start in UTC."),
  ...paging,
});

const positionOf = ({ capturedAt, id }: DocumentRecord): Position => ({ time: capturedAt, id });

export const listDocuments = route({
  method: "GET",
  path: "/v1/documents",
  operationId: "listDocuments",
  tag: "Documents",
  summary: "List documents, newest first",
  query: Filters,
  responses: { 200: { description: "A page of documents.", schema: listOf(Document) } },

  handle: ({ caller, query }, { database }: QueryServices) =>
    database.withTenant(caller.tenantId, async (tx) => {
      const mayRead = await judgeFor(tx, caller.userId);
      // That a document has a given original is content, so even `next` must not betray a match.
      const found = await collect(tx, query, query.originalSha256 ? mayRead : () => true);
      const { rows, next } = pageOf(found, query.limit, positionOf);
      return { status: 200 as const, body: { items: await documentViews(tx, rows, mayRead), next } };
    }),
});

/** Reads on until it has one more than a page of documents that `keep` accepts, or there are no more. */
async function collect(tx: Tx, filters: z.infer<typeof Filters>, keep: MayRead): Promise<DocumentRecord[]> {
  const { externalId, originalSha256, capturer, capturedAfter, limit } = filters;
  const kept: DocumentRecord[] = [];
  for (let { cursor } = filters, take = limit + 1; ; take = 500) {
    const rows = await tx.document.findMany({
      where: {
        externalId,
        originalSha256,
        capturerId: capturer,
        capturedAt: { gt: capturedAfter && new Date(capturedAfter), lte: cursor?.time },
        ...(cursor && { NOT: { capturedAt: cursor.time, id: { gte: cursor.id } } }),
      },
      orderBy: [{ capturedAt: "desc" }, { id: "desc" }],
      take,
      include: WITH_GRANTS,
    });
    kept.push(...rows.filter(keep));
    const last = rows[take - 1];
    if (!last || kept.length > limit) return kept;
    cursor = positionOf(last);
  }
}
