import { z } from "zod";
import { listOf, paging } from "../http/paging.js";
import { route } from "../http/route.js";
import { operationsPage } from "../operations/list-operations.js";
import { Operation } from "../operations/operation.js";
import type { QueryServices } from "../services.js";

export const listSignatureRequests = route({
  method: "GET",
  path: "/v1/signature-requests",
  operationId: "listSignatureRequests",
  tag: "Signing",
  summary: "List the captures that await your answer, newest first",
  query: z.strictObject(paging),
  responses: { 200: { description: "A page of operations.", schema: listOf(Operation) } },

  async handle({ caller, query }, { database }: QueryServices) {
    const where = {
      state: "awaiting_signatures",
      signers: { array_contains: [{ user: caller.userId, answer: null }] },
    };
    return { status: 200, body: await operationsPage(database, caller.tenantId, where, query) };
  },
});
