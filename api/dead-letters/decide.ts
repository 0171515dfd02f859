import { z } from "zod";
import { fieldError } from "../../domain/field-error.js";
import { line } from "../../domain/text.js";
import { isAimed } from "../../lib/streaming/dead-letters/filter.js";
import { type Decided, type Decision, InvalidPayload } from "../../lib/streaming/index.js";
import type { Caller } from "../../records/directory/keys.js";
import { notFound, validationFailed } from "../http/problem.js";
import { route } from "../http/route.js";
import type { Services } from "../services.js";
import { filters, LetterId } from "./shapes.js";

/** One request is one transaction. */
const MOST = 10_000;

const selection = {
  ids: z.array(LetterId).min(1).max(MOST).optional(),
  ...filters,
  all: z.boolean().optional().describe("Needed when there is no id and no filter."),
  limit: z.int().min(1).max(MOST).default(MOST).describe("If `count` reaches it, more may be left."),
};

const COMMON = {
  method: "POST",
  tag: "Dead letters",
  permission: "operator",
  query: z.strictObject({ dryRun: z.stringbool().default(false).describe("Count them and change nothing.") }),
  responses: { 200: { description: "How many there were.", schema: z.object({ count: z.int() }) } },
  problems: { 404: "`not_found`: one of the ids, and nothing was changed" },
} as const;

function decisionOf<Body extends Decision>(body: Body, caller: Caller, dryRun: boolean): Body {
  if (!isAimed(body)) throw validationFailed([fieldError("ids", "required", "Give ids, a filter, or `all: true`.")]);
  return { ...body, dryRun, tenant: caller.tenantId, actor: caller.userId };
}

function answerTo({ count, missing }: Decided): { status: 200; body: { count: number } } {
  if (missing) throw notFound(`dead letter: ${missing.slice(0, 20).join(", ")}`);
  return { status: 200, body: { count } };
}

export const redriveDeadLetters = route({
  ...COMMON,
  path: "/v1/dead-letters/redrive",
  operationId: "redriveDeadLetters",
  action: "dead-letter.redrive",
  summary: "Deliver dead letters again, to the group that failed",
  body: z.strictObject({
    ...selection,
    reason: line(2_000).optional(),
    rate: z.int().min(1).optional().describe("They are scheduled so that this many come due each second."),
    payload: z.record(z.string(), z.unknown()).optional().describe("For one message, the value to deliver instead."),
  }),

  handle: ({ caller, query, body: { payload, ...body }, commit }, { deadLetters }: Services) =>
    commit(async (tx) => {
      const redrive = { ...decisionOf(body, caller, query.dryRun), payload: payload && JSON.stringify(payload) };
      try {
        return answerTo(await deadLetters.within(tx).redrive(redrive));
      } catch (error) {
        throw error instanceof InvalidPayload
          ? validationFailed([fieldError("payload", "invalid", error.message)])
          : error;
      }
    }),
});

export const discardDeadLetters = route({
  ...COMMON,
  path: "/v1/dead-letters/discard",
  operationId: "discardDeadLetters",
  action: "dead-letter.discard",
  summary: "Give up on dead letters, and free their keys",
  description: "An operation whose message is discarded fails with `discarded`.",
  body: z.strictObject({ ...selection, reason: line(2_000) }),

  handle: ({ caller, query, body, commit }, { deadLetters }: Services) =>
    commit(async (tx) => answerTo(await deadLetters.within(tx).discard(decisionOf(body, caller, query.dryRun)))),
});
