import { z } from "zod";
import type { Rows, Tx } from "../../adapters/database.js";
import { levelAt, needsLegalBasis } from "../../domain/access.js";
import { type FieldError, fieldError } from "../../domain/field-error.js";
import { isUuid } from "../../domain/text.js";
import { announceReaders } from "../../records/documents/changes.js";
import { type DocumentRecord, findDocument, protectionOf, standingOf } from "../../records/documents/documents.js";
import { asAuthor, openToChange } from "../documents/open.js";
import { Id, optional } from "../http/fields.js";
import { listOf, newestFirst, paging } from "../http/paging.js";
import { notFound, Problem, validationFailed } from "../http/problem.js";
import { route } from "../http/route.js";
import type { DispatchServices, QueryServices } from "../services.js";

const MAX_GRANTS = 2_000;
const BY_HAND = "hand";
const path = "/v1/documents/{id}/grants";
const problems = { 403: "`forbidden`: you neither captured nor signed it", 404: "`not_found`" };

export const Grant = z
  .object({
    id: z.uuid(),
    user: z.string().optional(),
    unit: z.string().optional(),
    source: z.string().describe("`hand`, or `capture` for the capturer and those who signed."),
    createdAt: z.iso.datetime(),
  })
  .meta({ id: "Grant" });

const Grantee = z
  .strictObject({
    user: optional(Id, "A user's id."),
    unit: optional(Id, "A unit's id: all with an active role in it."),
  })
  .refine(({ user, unit }) => (user === undefined) !== (unit === undefined), "Must have either `user` or `unit`.");

const grantView = ({ id, userId, unitId, source, createdAt }: Rows.Grant): z.infer<typeof Grant> => ({
  id,
  user: userId ?? undefined,
  unit: unitId ?? undefined,
  source,
  createdAt: createdAt.toISOString(),
});

export const createGrant = route({
  method: "POST",
  path,
  operationId: "createGrant",
  tag: "Access",
  summary: "Let a user or a unit read a document",
  description: "Granting again gives the same grant. A secret or classified document is granted only to users.",
  action: "document.grant",
  body: Grantee,
  responses: { 201: { description: "The grant.", schema: Grant } },
  problems: { ...problems, 409: `\`invalid_state\`: it has ${MAX_GRANTS} grants` },

  handle: ({ caller, params, body, commit, audit }, { topics }: DispatchServices) =>
    commit(async (tx) => {
      const document = await openToChange(tx, caller.userId, params.id);
      const error = await objectionTo(tx, body, document);
      if (error) throw validationFailed([error]);
      const { tenantId, id: documentId } = document;
      const data = { tenantId, documentId, userId: body.user ?? null, unitId: body.unit ?? null, source: BY_HAND };
      const earlier = await tx.grant.findFirst({ where: data });
      if (earlier) return { status: 201, body: grantView(earlier) };
      if (document.grants.length >= MAX_GRANTS)
        throw new Problem(409, "invalid_state", `A document takes ${MAX_GRANTS} grants. Grant it to units.`);

      const grant = await tx.grant.create({ data });
      await announceReaders(tx, topics, document);
      await audit(tx, documentId, { grant: grant.id, ...body });
      return { status: 201, body: grantView(grant) };
    }),
});

async function objectionTo(
  tx: Tx,
  { user, unit }: z.infer<typeof Grantee>,
  document: DocumentRecord,
): Promise<FieldError | undefined> {
  if (user !== undefined) {
    const found = await tx.user.findFirst({ where: { id: user, active: true } });
    return found ? undefined : fieldError("user", "user_not_found", "No active user has that id.");
  }
  const { defaultAccess, now } = await standingOf(tx, null);
  const level = levelAt(protectionOf(document), defaultAccess, now);
  if (needsLegalBasis(level)) return fieldError("unit", "unit_not_allowed", `A ${level} document goes to named users.`);
  const found = await tx.unit.findFirst({ where: { id: unit, active: true } });
  return found ? undefined : fieldError("unit", "unit_not_found", "No active unit has that id.");
}

export const listGrants = route({
  method: "GET",
  path,
  operationId: "listGrants",
  tag: "Access",
  summary: "List a document's grants, newest first",
  action: "document.list-grants",
  query: z.strictObject(paging),
  responses: { 200: { description: "A page of grants.", schema: listOf(Grant) } },
  problems,

  handle: ({ caller, params, query }, { database }: QueryServices) =>
    database.withTenant(caller.tenantId, async (tx) => {
      const { id: documentId } = asAuthor(await findDocument(tx, params.id), caller.userId);
      const { rows, next } = await newestFirst(query, (older, rest) =>
        tx.grant.findMany({ where: { documentId, ...older }, ...rest }),
      );
      return { status: 200 as const, body: { items: rows.map(grantView), next } };
    }),
});

export const revokeGrant = route({
  method: "DELETE",
  path: `${path}/{grantId}`,
  operationId: "revokeGrant",
  tag: "Access",
  summary: "Revoke a grant",
  description: "It ends at once, for searches too.",
  action: "document.revoke",
  responses: { 204: { description: "Revoked." } },
  problems: { ...problems, 409: "`invalid_state`: it is the capturer's or a signer's" },

  handle: ({ caller, params: { id, grantId }, commit, audit }, { topics }: DispatchServices) =>
    commit(async (tx) => {
      const document = await openToChange(tx, caller.userId, id);
      const where = { documentId: document.id, id: grantId };
      const grant = isUuid(grantId) ? await tx.grant.findFirst({ where }) : null;
      if (!grant) throw notFound("grant");
      if (grant.source === "capture")
        throw new Problem(409, "invalid_state", "The capturer and those who signed can always read a document.");

      await tx.grant.deleteMany({ where });
      await announceReaders(tx, topics, document);
      const { user, unit } = grantView(grant);
      await audit(tx, document.id, { grant: grant.id, user, unit });
      return { status: 204 };
    }),
});
