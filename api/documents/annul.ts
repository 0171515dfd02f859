import { z } from "zod";
import { isAuthor } from "../../domain/signing.js";
import { findDocument, judgeFor, WITH_GRANTS } from "../../records/documents/documents.js";
import { signersOf } from "../../records/operations/operations.js";
import { Reason } from "../http/fields.js";
import { notFound, Problem } from "../http/problem.js";
import { route } from "../http/route.js";
import { Document, documentViews } from "./document.js";

export const annulDocument = route({
  method: "POST",
  path: "/v1/documents/{id}/annul",
  operationId: "annulDocument",
  tag: "Documents",
  summary: "Annul a document",
  description:
    "For its capturer and those who signed it. Its files stay as they are, and the public check says that it is annulled. It cannot be undone.",
  body: z.strictObject({
    reason: Reason,
    version: z.int32().describe("The document's `version`, as you last read it."),
  }),
  responses: { 200: { description: "The document, annulled.", schema: Document } },
  problems: { 403: "`forbidden`", 404: "`not_found`", 409: "`version_conflict`, `invalid_state`" },

  handle: ({ caller: { userId }, params, body: { reason, version }, commit }) =>
    commit(async (tx) => {
      const document = await findDocument(tx, params.id);
      if (!document) throw notFound("document");
      const { id, capturerId, status } = document;
      if (!isAuthor(userId, capturerId, signersOf(document))) {
        throw new Problem(403, "forbidden", "Only its capturer and those who signed it can annul a document.");
      }
      if (document.version === version && (status === "annulled" || status === "disposed")) {
        throw new Problem(409, "invalid_state", `The document is ${status} already.`);
      }
      const { count } = await tx.document.updateMany({
        where: { id, version },
        data: { status: "annulled", version: { increment: 1 }, annulment: { user: userId, at: new Date(), reason } },
      });
      if (count === 0) throw new Problem(409, "version_conflict", "The document has changed. Read it again.");
      const annulled = await tx.document.findMany({ where: { id }, include: WITH_GRANTS });
      const [body] = (await documentViews(tx, annulled, await judgeFor(tx, userId))) as [Document];
      return { status: 200, body };
    }),
});
