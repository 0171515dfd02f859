import { type Database, setTenant } from "../../adapters/database.js";
import type { Log } from "../../adapters/log.js";
import { signalOperation } from "../../adapters/operation-signals.js";
import type { Storage } from "../../adapters/storage.js";
import type { Topics } from "../../adapters/topics.js";
import type { Failure } from "../../domain/operation.js";
import { isUuid } from "../../domain/text.js";
import { CredentialError, type SealPool } from "../../lib/seal/index.js";
import { type Running, TENANT_HEADER, unavailable } from "../../lib/streaming/index.js";
import { failOperation } from "../../records/operations/fail.js";
import type { SealFacts } from "../../render/seal-content.js";
import type { CaptureRequested } from "../../schemas/events.js";
import { idInKey } from "../../schemas/keys.js";
import { stage, type StageMessage } from "../stage.js";
import { beginCapture } from "./begin.js";
import { completeCapture } from "./complete.js";
import { contentOf } from "./content.js";

export interface SealServices {
  database: Database;
  storage: Storage;
  topics: Topics;
  pool: SealPool;
  certificate: SealFacts["certificate"];
  publicUrl: string;
  log: Log;
}

const UPLOAD_CHANGED: Failure = {
  code: "upload_changed",
  detail: "The uploaded file was replaced or removed after the capture was requested. Upload it and capture it again.",
};

const DISCARDED: Failure = {
  code: "discarded",
  detail: "The capture could not be finished, and an operator gave it up. Capture the file again.",
};

/** Slow work first, then one short transaction. Every step before that transaction is safe to repeat. */
async function seal(message: StageMessage<CaptureRequested>, services: SealServices): Promise<void> {
  const { database, storage, topics, pool, log } = services;
  const { tenantId, value, signal } = message;
  const { token } = value;
  const refuse = async (error: Failure): Promise<void> => {
    await message.transaction((tx) => failOperation(tx, token, error));
    log.warn({ tenant: tenantId, token, code: error.code }, "Capture refused");
  };

  const capture = await database.withTenant(tenantId, (tx) => beginCapture(tx, tenantId, token));
  if (!capture) return;
  const original = await storage.readUpload(capture.uploadKey);
  if (original?.sha256 !== capture.originalSha256) return refuse(UPLOAD_CHANGED);

  const capturedAt = new Date();
  const content = contentOf(capture, capturedAt, services.certificate, services.publicUrl);
  const sealed = await pool.seal(original.bytes, content, signal);
  if (!sealed.ok) return refuse(sealed.error);

  const { documentId } = capture;
  await Promise.all([
    storage.putFile({ tenantId, documentId, copy: "original", sha256: original.sha256 }, original.bytes),
    storage.putFile({ tenantId, documentId, copy: "sealed", sha256: sealed.value.sha256 }, sealed.value.bytes),
  ]);
  await message.transaction((tx) => completeCapture(tx, topics, capture, sealed.value, capturedAt));
  log.info({ tenant: tenantId, token, documentId }, "Captured");
}

export function startSealing(group: "seal" | "seal-bulk", services: SealServices): Promise<Running> {
  const { topics, pool, database } = services;
  return (group === "seal" ? topics.captureRequested : topics.captureRequestedBulk).consume({
    group,
    // Enough to keep the threads busy while others read and store. Each holds its file in memory.
    concurrency: 4 * pool.threads,
    // The pool's own limit, and the wait for a thread behind other large files.
    timeoutMs: 20 * 60_000,
    handler: stage(async (message) => {
      try {
        await seal(message, services);
      } catch (error) {
        if (error instanceof CredentialError) return unavailable(error);
        throw error;
      }
      return signalOperation(database.pool, message.value.token);
    }),
    async onDiscard({ key, headers }, tx) {
      const token = idInKey(key ?? "");
      await setTenant(tx, headers[TENANT_HEADER] ?? "");
      if (isUuid(token)) await failOperation(tx, token, DISCARDED);
    },
  });
}
