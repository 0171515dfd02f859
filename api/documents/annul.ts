import { z } from "zod";
import { announceChange } from "../../records/documents/changes.js";
import { Reason } from "../http/fields.js";
import { Problem } from "../http/problem.js";
import { route } from "../http/route.js";
import type { DispatchServices } from "../services.js";
import { Document, viewOf } from "./document.js";
import { edit, openToChange, Version } from "./open.js";

export const annulDocument = route({
  method: "POST",
  path: "/v1/documents/{id}/annul",
  operationId: "annulDocument",
  tag: "Documents",
  summary: "Annul a document",
  description:
    "For its capturer and those who signed it. Its files stay as they are, and the public check says that it is annulled. It cannot be undone.",
  action: "document.annul",
  body: z.strictObject({
    reason: Reason,
    version: Version,
  }),
  responses: { 200: { description: "The document, annulled.", schema: Document } },
  problems: { 403: "`forbidden`", 404: "`not_found`", 409: "`version_conflict`, `invalid_state`" },

  handle: ({ caller: { userId }, params, body: { reason, version }, commit, audit }, { topics }: DispatchServices) =>
    commit(async (tx) => {
      const document = await openToChange(tx, userId, params.id);
      const { id, status } = document;
      if (document.version === version && (status === "annulled" || status === "disposed")) {
        throw new Problem(409, "invalid_state", `The document is ${status} already.`);
      }
      await edit(tx, document, version, { status: "annulled", annulment: { user: userId, at: new Date(), reason } });
      await announceChange(tx, topics, document);
      await audit(tx, id);
      return { status: 200, body: await viewOf(tx, userId, id) };
    }),
});
