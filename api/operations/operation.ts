import { z } from "zod";
import type { Database, Rows, Tx } from "../../adapters/database.js";
import { isFinished, type State, STATES } from "../../domain/operation.js";
import { ANSWERS } from "../../domain/signing.js";
import { troubledKeys } from "../../lib/streaming/dead-letters/troubled.js";
import { prismaDatabase } from "../../lib/streaming/index.js";
import { inputOf, signersOf } from "../../records/operations/operations.js";
import { eventKey } from "../../schemas/keys.js";

export const Operation = z
  .object({
    token: z.uuid(),
    type: z.literal("capture"),
    state: z.enum(STATES),
    history: z.array(z.object({ state: z.enum(STATES), at: z.iso.datetime() })),
    name: z.string().describe("The document's."),
    capturer: z.string().describe("A user's id."),
    originalSha256: z.string().describe("Of the file, as pinned at dispatch. Signatures are bound to it."),
    signers: z.array(
      z.object({
        user: z.string(),
        role: z.string().nullable(),
        answer: z.enum(ANSWERS).nullable().describe("Null until they answer."),
        at: z.iso.datetime().nullable(),
        reason: z.string().optional(),
      }),
    ),
    externalId: z.string().optional(),
    result: z.object({ documentId: z.uuid(), register: z.string() }).optional().describe("Once completed."),
    error: z.object({ code: z.string(), detail: z.string() }).optional().describe("Once failed."),
    delayed: z.literal(true).optional().describe("Its message failed, and is being retried or waits for an operator."),
  })
  .meta({ id: "Operation" });

export type Operation = z.infer<typeof Operation>;

export const operationView = (row: Rows.Operation): Operation => ({
  token: row.token,
  type: row.type as Operation["type"],
  state: row.state as State,
  history: (row.history as Operation["history"]).map(({ state, at }) => ({ state, at })),
  name: inputOf(row).name,
  capturer: row.requesterId,
  originalSha256: row.originalSha256 ?? "",
  signers: signersOf(row).map(({ user, role, answer, at, reason }) => ({ user, role, answer, at, reason })),
  externalId: row.externalId ?? undefined,
  result: (row.result ?? undefined) as Operation["result"],
  error: (row.error ?? undefined) as Operation["error"],
});

/** Marks the unfinished operations whose message is in trouble. */
export async function withDelays(
  { prisma }: Database,
  tenantId: string,
  operations: Operation[],
): Promise<Operation[]> {
  const keys = operations.filter(({ state }) => !isFinished(state)).map(({ token }) => eventKey(tenantId, token));
  if (keys.length === 0) return operations;
  const troubled = await troubledKeys(prismaDatabase<Tx>(prisma), keys);
  return operations.map((each) => (troubled.has(eventKey(tenantId, each.token)) ? { ...each, delayed: true } : each));
}
