import { z } from "zod";
import { STATES } from "../../domain/operation.js";
import { Sha256 } from "../http/fields.js";
import { listOf, pageOf, paging } from "../http/paging.js";
import { route } from "../http/route.js";
import type { QueryServices } from "../services.js";
import { Operation, operationView, withDelays } from "./operation.js";

export const listOperations = route({
  method: "GET",
  path: "/v1/operations",
  operationId: "listOperations",
  tag: "Operations",
  summary: "List your operations, newest first",
  query: z.strictObject({
    state: z.enum(STATES).optional(),
    originalSha256: Sha256.optional().describe("Your captures of the file with this hash."),
    ...paging,
  }),
  responses: { 200: { description: "A page of operations.", schema: listOf(Operation) } },

  async handle({ caller, query: { state, originalSha256, limit, cursor } }, { database }: QueryServices) {
    const found = await database.withTenant(caller.tenantId, (tx) =>
      tx.operation.findMany({
        where: {
          requesterId: caller.userId,
          state,
          originalSha256,
          ...(cursor && {
            createdAt: { lte: cursor.time },
            NOT: { createdAt: cursor.time, token: { gte: cursor.id } },
          }),
        },
        orderBy: [{ createdAt: "desc" }, { token: "desc" }],
        take: limit + 1,
      }),
    );
    const { rows, next } = pageOf(found, limit, (row) => ({ time: row.createdAt, id: row.token }));
    return { status: 200, body: { items: await withDelays(database, caller.tenantId, rows.map(operationView)), next } };
  },
});
