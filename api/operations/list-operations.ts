import { z } from "zod";
import type { Database, Rows } from "../../adapters/database.js";
import { STATES } from "../../domain/operation.js";
import { Sha256 } from "../http/fields.js";
import { listOf, pageOf, paging, type Position } from "../http/paging.js";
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

  async handle({ caller, query }, { database }: QueryServices) {
    const where = { requesterId: caller.userId, state: query.state, originalSha256: query.originalSha256 };
    return { status: 200, body: await operationsPage(database, caller.tenantId, where, query) };
  },
});

export async function operationsPage(
  database: Database,
  tenantId: string,
  where: Rows.Prisma.OperationWhereInput,
  { limit, cursor }: { limit: number; cursor?: Position },
): Promise<{ items: Operation[]; next: string | null }> {
  const older = cursor && {
    createdAt: { lte: cursor.time },
    NOT: { createdAt: cursor.time, token: { gte: cursor.id } },
  };
  const found = await database.withTenant(tenantId, (tx) =>
    tx.operation.findMany({
      where: { ...where, ...older },
      orderBy: [{ createdAt: "desc" }, { token: "desc" }],
      take: limit + 1,
    }),
  );
  const { rows, next } = pageOf(found, limit, (row) => ({ time: row.createdAt, id: row.token }));
  return { items: await withDelays(database, tenantId, rows.map(operationView)), next };
}
