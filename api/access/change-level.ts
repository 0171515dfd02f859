import type { Level } from "../../domain/access.js";
import { checkAccess } from "../../domain/capture.js";
import { announceReaders } from "../../records/documents/changes.js";
import { accessOf } from "../../records/documents/documents.js";
import { AccessChoice } from "../captures/request.js";
import { Document, viewOf } from "../documents/document.js";
import { edit, openToChange, Version } from "../documents/open.js";
import { validationFailed } from "../http/problem.js";
import { route } from "../http/route.js";
import type { DispatchServices } from "../services.js";

export const changeLevel = route({
  method: "PUT",
  path: "/v1/documents/{id}/access",
  operationId: "changeLevel",
  tag: "Access",
  summary: "Change a document's access level",
  description: "It holds at once, for searches too. The metadata page keeps the level that it was sealed with.",
  action: "document.change-level",
  body: AccessChoice.extend({ version: Version }),
  responses: { 200: { description: "The document.", schema: Document } },
  problems: { 403: "`forbidden`: you neither captured nor signed it", 404: "`not_found`", 409: "`version_conflict`" },

  handle: ({ caller, params, body: { version, ...access }, commit, audit }, { topics }: DispatchServices) =>
    commit(async (tx) => {
      const document = await openToChange(tx, caller.userId, params.id);
      const { level, legalBasis = null, years = null } = access;
      const basis = await tx.legalBasis.findFirst({ where: { id: legalBasis ?? "", active: true } });
      const errors = checkAccess(access, {
        documentClass: await tx.class.findFirst({ where: { id: document.classId } }),
        legalBasisLevel: (basis?.level ?? null) as Level | null,
      });
      if (errors.length > 0)
        throw validationFailed(errors.map((error) => ({ ...error, field: error.field.replace("access.", "") })));

      await edit(tx, document, version, { accessLevel: level, legalBasisId: legalBasis, accessYears: years });
      await announceReaders(tx, topics, document);
      await audit(tx, document.id, { from: accessOf(document), to: access });
      return { status: 200, body: await viewOf(tx, caller.userId, document.id) };
    }),
});
