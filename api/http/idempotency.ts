import { createHash } from "node:crypto";
import type { Database, Tx } from "../../adapters/database.js";
import { IDEMPOTENCY_MS } from "../../domain/operation.js";
import type { Caller } from "../../records/directory/keys.js";
import { Problem } from "./problem.js";
import type { Reply, Request } from "./route.js";

interface Keyed {
  caller: Caller;
  path: string;
  key: string;
  body: unknown;
}

/**
 * Stores a request's answer under its key, in the request's own transaction. A repeat, concurrent or not, loses at the
 * unique index, rolls its work back and gets the first answer. So the usual request, which is no repeat, pays for no look-up.
 */
export async function answerOnce(
  database: Database,
  { caller: { tenantId, userId }, path, key, body }: Keyed,
  handle: (commit: Request["commit"]) => Promise<Reply>,
): Promise<Reply> {
  const bodySha256 = createHash("sha256")
    .update(JSON.stringify(body ?? null, inKeyOrder))
    .digest("hex");
  const expiry = new Date(Date.now() - IDEMPOTENCY_MS);

  async function firstAnswer(): Promise<Reply | undefined> {
    const first = await database.withTenant(tenantId, (tx) =>
      tx.idempotencyKey.findFirst({ where: { userId, path, key, createdAt: { gt: expiry } } }),
    );
    if (!first) return undefined;
    if (first.bodySha256 !== bodySha256) {
      throw new Problem(
        422,
        "idempotency_key_reused",
        "This Idempotency-Key was used with another body. Use a new key.",
      );
    }
    const reply = first.reply as unknown as Reply;
    return { ...reply, headers: { ...reply.headers, "Idempotent-Replayed": "true" } };
  }

  async function store(tx: Tx, reply: Reply): Promise<Reply> {
    const stored = await tx.$executeRaw`
      INSERT INTO idempotency_keys AS k (tenant_id, user_id, path, key, body_sha256, reply, created_at)
      VALUES (${tenantId}, ${userId}, ${path}, ${key}, ${bodySha256}, ${JSON.stringify(reply)}::text::json, now())
      ON CONFLICT (tenant_id, user_id, path, key) DO UPDATE
      SET body_sha256 = excluded.body_sha256, reply = excluded.reply, created_at = now() WHERE k.created_at <= ${expiry}`;
    if (stored === 0)
      throw new Problem(409, "version_conflict", "Another request with this key came first. Try again.");
    return reply;
  }

  try {
    let committed = false;
    const reply = await handle((work) => {
      committed = true;
      return database.withTenant(tenantId, async (tx) => store(tx, await work(tx)));
    });
    return committed ? reply : await database.withTenant(tenantId, (tx) => store(tx, reply));
  } catch (error) {
    // Whatever refuses a repeat, the key itself or a rule that has changed since, its answer is the first one.
    const first = error instanceof Problem && (await firstAnswer());
    if (first) return first;
    throw error;
  }
}

const inKeyOrder = (_: string, value: unknown): unknown =>
  value !== null && typeof value === "object" && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : value;
