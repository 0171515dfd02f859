import { z } from "zod";
import { line } from "../../domain/text.js";
import { findDocument } from "../../records/documents/documents.js";
import { listOf, paging } from "../http/paging.js";
import { route } from "../http/route.js";
import type { QueryServices } from "../services.js";

export const AuditEntry = z
  .object({
    id: z.string(),
    at: z.iso.datetime(),
    actor: z.string().nullable().describe("A user's id, a command's account, or null for someone not signed in."),
    action: z.string(),
    resource: z.string(),
    outcome: z.enum(["allowed", "denied"]),
    details: z.record(z.string(), z.unknown()),
  })
  .meta({ id: "AuditEntry" });

type Row = Omit<z.infer<typeof AuditEntry>, "at"> & { at: Date };

export const listAuditEntries = route({
  method: "GET",
  path: "/v1/audit",
  operationId: "listAuditEntries",
  tag: "Audit",
  summary: "Read the audit trail, newest first",
  description: "Reading it is entered in it.",
  permission: "auditor",
  action: "audit.read",
  query: z.strictObject({
    resource: line(200).optional().describe("An id. A document may be named by its register."),
    actor: line(200).optional(),
    action: line(200).optional(),
    outcome: AuditEntry.shape.outcome.optional(),
    limit: paging.limit,
    cursor: z
      .string()
      .regex(/^\d{1,18}$/, "Must be the `next` of an earlier page.")
      .optional(),
  }),
  responses: { 200: { description: "A page of entries.", schema: listOf(AuditEntry) } },

  handle: ({ caller, query: { limit, cursor, ...filters }, audit }, { database }: QueryServices) =>
    database.withTenant(caller.tenantId, async (tx) => {
      const document = filters.resource ? await findDocument(tx, filters.resource) : null;
      const given = Object.entries({ ...filters, resource: document?.id ?? filters.resource }).filter(
        ([, value]) => value,
      );
      // Spelt out, so that each choice of filters gets its own index. The names are the schema's above.
      const conditions = given.map(([name], index) => `AND ${name} = $${index + 3}`).join(" ");
      const rows = await tx.$queryRawUnsafe<Row[]>(
        `SELECT e.id::text, at, actor, action, resource, outcome, details FROM lacre_audit.entries e
         WHERE e.id < $1::text::bigint ${conditions} ORDER BY e.id DESC LIMIT $2`,
        cursor ?? "9".repeat(18),
        limit + 1,
        ...given.map(([, value]) => value),
      );
      await audit(tx, "audit", { filters: given.map(([name]) => name), document: document?.id });
      const items = rows.slice(0, limit).map((row) => ({ ...row, at: row.at.toISOString() }));
      return { status: 200 as const, body: { items, next: rows.length > limit ? (items.at(-1)?.id ?? null) : null } };
    }),
});
