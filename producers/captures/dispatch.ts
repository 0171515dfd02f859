import { randomUUID } from "node:crypto";
import type { Rows, Tx } from "../../adapters/database.js";
import { publish, type Topics } from "../../adapters/topics.js";
import type { CaptureInput } from "../../domain/capture.js";
import type { Caller } from "../../records/directory/keys.js";
import type { Review } from "./review.js";

/** The operation that holds an external id: one that failed or was cancelled has given it back. */
export const holderOfExternalId = (tx: Tx, externalId: string): Promise<Rows.Operation | undefined> =>
  tx.$queryRaw<{ token: string }[]>`
    SELECT token::text FROM operations WHERE external_id = ${externalId} AND state NOT IN ('failed', 'cancelled')`.then(
    async ([held]) => (held && (await tx.operation.findFirst({ where: held }))) ?? undefined,
  );

/** Writes the operation and its event together. Undefined if a concurrent request took the external id first. */
export async function dispatchCapture(
  tx: Tx,
  topics: Topics,
  { tenantId, userId }: Caller,
  { upload, bulk }: Review,
  input: CaptureInput,
  externalId: string | null,
): Promise<Rows.Operation | undefined> {
  const [token, createdAt] = [randomUUID(), new Date()];
  const history = ["created", "queued"].map((state) => ({ state, at: createdAt.toISOString() }));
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
    history,
    createdAt,
  };
  const { count } = await tx.operation.createMany({ data: row, skipDuplicates: true });
  if (count === 0) return undefined;
  await publish(tx, bulk ? topics.captureRequestedBulk : topics.captureRequested, tenantId, token, { token });
  return { ...row, result: null, error: null };
}
