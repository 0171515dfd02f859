import { route } from "../http/route.js";
import type { QueryServices } from "../services.js";
import { Document, viewOf } from "./document.js";

export const getDocument = route({
  method: "GET",
  path: "/v1/documents/{id}",
  operationId: "getDocument",
  tag: "Documents",
  summary: "Read a document's metadata",
  description: "`id` is the id, or the register in any letter case. Metadata is open to everyone in the tenant.",
  responses: { 200: { description: "The document.", schema: Document } },
  problems: { 404: "`not_found`" },

  async handle({ caller, params }, { database }: QueryServices) {
    const body = await database.withTenant(caller.tenantId, (tx) => viewOf(tx, caller.userId, params.id));
    return { status: 200, body };
  },
});
