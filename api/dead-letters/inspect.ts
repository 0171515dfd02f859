import { z } from "zod";
import { listOf, paging } from "../http/paging.js";
import { notFound } from "../http/problem.js";
import { route } from "../http/route.js";
import type { Services } from "../services.js";
import { CauseSummary, DeadLetter, DeadLetterDetail, filters, LetterId } from "./shapes.js";

// The streaming tables have no row-level security, so every call here and in decide.ts names the caller's tenant.
const COMMON = { method: "GET", tag: "Dead letters", permission: "operator" } as const;

export const listDeadLetters = route({
  ...COMMON,
  path: "/v1/dead-letters",
  operationId: "listDeadLetters",
  summary: "List the tenant's dead letters",
  query: z.strictObject({
    ...filters,
    limit: paging.limit,
    cursor: LetterId.optional().describe("The `next` of the page before."),
  }),
  responses: { 200: { description: "A page of dead letters.", schema: listOf(DeadLetter) } },

  async handle({ caller, query: { limit, cursor, ...filter } }, { deadLetters }: Services) {
    const found = await deadLetters.list({ ...filter, tenant: caller.tenantId, after: cursor, limit: limit + 1 });
    const items = found.slice(0, limit);
    return { status: 200, body: { items, next: found.length > limit ? (items.at(-1)?.id ?? null) : null } };
  },
});

export const deadLetterStats = route({
  ...COMMON,
  path: "/v1/dead-letters/stats",
  operationId: "deadLetterStats",
  summary: "Count the tenant's dead letters by cause",
  query: z.strictObject({ ...filters, limit: paging.limit }),
  responses: { 200: { description: "The commonest causes, on one page.", schema: listOf(CauseSummary) } },

  async handle({ caller, query }, { deadLetters }: Services) {
    return { status: 200, body: { items: await deadLetters.stats({ ...query, tenant: caller.tenantId }), next: null } };
  },
});

export const showDeadLetter = route({
  ...COMMON,
  path: "/v1/dead-letters/{id}",
  operationId: "showDeadLetter",
  summary: "Show a dead letter's payload, headers, errors and what waits behind it",
  responses: { 200: { description: "The dead letter.", schema: DeadLetterDetail } },
  problems: { 404: "`not_found`" },

  async handle({ caller, params }, { deadLetters }: Services) {
    const letter = await deadLetters.show(params.id, { tenant: caller.tenantId });
    if (!letter) throw notFound("dead letter");
    return { status: 200, body: letter };
  },
});
