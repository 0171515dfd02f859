import { randomUUID } from "node:crypto";
import type { Rows, Tx } from "../../adapters/database.js";
import { publish, type Topics } from "../../adapters/topics.js";
import type { CaptureInput } from "../../domain/capture.js";
import type { Signer } from "../../domain/signing.js";
import type { Caller } from "../../records/directory/keys.js";
import type { Review } from "./review.js";

/** The operation that holds an external id: one that failed or was cancelled has given it back. */
export async function holderOfExternalId(tx: Tx, externalId: string): Promise<Rows.Operation | null> {
  // Raw, because only a condition that is spelt out can use the partial index.
  const [held] = await tx.$queryRaw<{ token: string }[]>`
    SELECT token::text FROM operations WHERE external_id = ${externalId} AND state NOT IN ('failed', 'cancelled')`;
  return held ? tx.operation.findFirst({ where: held }) : null;
}

/** Writes the operation and its event together. Undefined if a concurrent request took the external id first. */
export async function dispatchCapture(
  tx: Tx,
  topics: Topics,
  { tenantId, userId }: Caller,
  { upload, terms, bulk }: Review,
  input: CaptureInput,
  externalId: string | null,
): Promise<Rows.Operation | undefined> {
  const [token, createdAt] = [randomUUID(), new Date()];
  const history = ["created", "queued"].map((state) => ({ state, at: createdAt.toISOString() }));
  const signed = { answer: "sign", at: createdAt.toISOString(), sha256: upload.sha256 } as const;
  // A capturer who is listed signs by capturing.
  const signers: Signer[] = terms.signers.map((each) => ({
    ...each,
    ...(each.user === userId ? signed : { answer: null, at: null }),
  }));
  const row = {
    tenantId,
    token,
    type: "capture",
    state: "queued",
    requesterId: userId,
    externalId,
    uploadKey: upload.key,
    originalSha256: upload.sha256,
    input: input as object,
    signers: signers as object[],
    history,
    createdAt,
  };
  const inserted = await tx.$executeRaw`
    INSERT INTO operations
      (tenant_id, token, type, state, requester_id, external_id, upload_key, original_sha256, input, signers, history, created_at)
    VALUES (${tenantId}, ${token}::uuid, ${row.type}, ${row.state}, ${userId}, ${externalId}, ${upload.key}, ${upload.sha256},
      ${JSON.stringify(input)}::jsonb, ${JSON.stringify(signers)}::jsonb, ${JSON.stringify(history)}::jsonb, ${createdAt})
    ON CONFLICT DO NOTHING`;
  if (inserted === 0) return undefined;
  await publish(tx, bulk ? topics.captureRequestedBulk : topics.captureRequested, tenantId, token, { token });
  return { ...row, result: null, error: null };
}
