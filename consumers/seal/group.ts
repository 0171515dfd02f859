import pLimit from "p-limit";
import { signalOperation } from "../../adapters/operation-signals.js";
import type { Failure } from "../../domain/operation.js";
import { CredentialError, LARGE_BYTES, TimestampError } from "../../lib/seal/index.js";
import { postpone, type Running, unavailable } from "../../lib/streaming/index.js";
import { failOperation } from "../../records/operations/rest.js";
import type { CaptureRequested } from "../../schemas/events.js";
import { onDiscard, stage, type StageMessage } from "../stage.js";
import { beginCapture } from "./begin.js";
import { askSigners, seal, type SealServices } from "./seal.js";

const LARGE_RETRY_MS = 1_000;
const CERTIFICATE_RETRY_MS = 30_000;

const DISCARDED: Failure = {
  code: "discarded",
  detail: "The capture could not be finished, and an operator gave it up. Capture the file again.",
};

/** A process holds one large file at a time. The others are postponed, so that they take no small file's place. */
const largeTurn = pLimit(1);

const after = (ms: number): unknown => postpone(new Date(Date.now() + ms));

async function handle(message: StageMessage<CaptureRequested>, services: SealServices): Promise<unknown> {
  const { database, topics, log } = services;
  const [{ tenantId }, { token }] = [message, message.value];
  const capture = await database.withTenant(tenantId, (tx) => beginCapture(tx, tenantId, token));
  if (!capture) return undefined;
  const isLarge = capture.input.bytes > LARGE_BYTES;
  if (isLarge && largeTurn.activeCount + largeTurn.pendingCount > 0) return after(LARGE_RETRY_MS);

  const work = (): Promise<Failure | undefined> =>
    "register" in capture ? seal(capture, message, services) : askSigners(capture, message, services);
  const refusal = await (isLarge ? largeTurn(work) : work());
  if (refusal) {
    await message.transaction((tx) => failOperation(tx, topics, capture, refusal));
    log.warn({ tenant: tenantId, token, code: refusal.code }, "Capture refused");
  }
  return signalOperation(database.pool, token);
}

export function startSealing(group: "seal" | "seal-bulk", services: SealServices): Promise<Running> {
  const { topics, pool, log } = services;
  return (group === "seal" ? topics.captureRequested : topics.captureRequestedBulk).consume({
    group,
    // Enough to keep the threads busy while others read and store. Each holds its file in memory.
    concurrency: 4 * pool.threads,
    // The pool's own limit, for each step, and the waits for a thread.
    timeoutMs: 20 * 60_000,
    handler: stage((message) =>
      handle(message, services).catch((error: unknown) => {
        if (error instanceof TimestampError) return unavailable(error);
        if (!(error instanceof CredentialError)) throw error;
        // One tenant's certificate must not stop the others.
        log.error({ tenant: message.tenantId, token: message.value.token, error: error.message }, "Cannot sign");
        return after(CERTIFICATE_RETRY_MS);
      }),
    ),
    onDiscard: onDiscard((tx, tenantId, token) => failOperation(tx, topics, { tenantId, token }, DISCARDED)),
  });
}
