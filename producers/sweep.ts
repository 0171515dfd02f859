import type { Database } from "../adapters/database.js";
import type { Storage } from "../adapters/storage.js";
import { DELIVERY_LOG_MS } from "../domain/notices.js";
import { IDEMPOTENCY_MS } from "../domain/operation.js";
import { tenantIds } from "../records/directory/tenants.js";
import { UPLOAD_LIFE_MS } from "./captures/review.js";

const BATCH = 1_000;

/** Removes expired idempotency keys and webhook deliveries, and expired uploads that no unfinished operation needs. Safe to run twice at once. */
export async function sweep(
  database: Database,
  storage: Storage,
  now: Date,
): Promise<{ uploads: number; keys: number }> {
  const removed = { uploads: 0, keys: 0 };
  const ago = (ms: number): Date => new Date(now.getTime() - ms);
  for (const tenantId of await tenantIds(database)) {
    const { count } = await database.withTenant(tenantId, async (tx) => {
      await tx.delivery.deleteMany({ where: { state: { not: "pending" }, createdAt: { lt: ago(DELIVERY_LOG_MS) } } });
      return tx.idempotencyKey.deleteMany({ where: { createdAt: { lt: ago(IDEMPOTENCY_MS) } } });
    });
    removed.keys += count;

    for await (const keys of inBatches(storage.uploadsBefore(tenantId, ago(2 * UPLOAD_LIFE_MS)))) {
      const rows = await database.withTenant(
        tenantId,
        (tx) => tx.$queryRaw<{ key: string }[]>`
          SELECT upload_key AS key FROM operations
          WHERE upload_key = ANY (${keys}::text[]) AND state NOT IN ('completed', 'failed', 'cancelled')`,
      );
      const needed = new Set(rows.map((row) => row.key));
      await storage.removeUploads(keys.filter((key) => !needed.has(key)));
      removed.uploads += keys.length - needed.size;
    }
  }
  return removed;
}

async function* inBatches(keys: AsyncIterable<string>): AsyncGenerator<string[]> {
  const batch: string[] = [];
  for await (const key of keys) if (batch.push(key) === BATCH) yield batch.splice(0);
  if (batch.length > 0) yield batch;
}
