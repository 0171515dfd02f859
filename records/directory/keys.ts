import { createHash, randomBytes } from "node:crypto";
import type { Database, Tx } from "../../adapters/database.js";

/** Whoever a credential stands for. */
export interface Caller {
  tenantId: string;
  userId: string;
  permissions: string[];
}

// A key holds 192 random bits, so a fast hash protects it as well as a slow one would.
const hashOf = (key: string): string => createHash("sha256").update(key).digest("hex");

/** Returns `lacre_<id>_<secret>`. Only its hash is kept, so this is the one time that it can be shown. */
export async function createKey(tx: Tx, tenantId: string, userId: string): Promise<string> {
  const id = randomBytes(6).toString("hex");
  const key = `lacre_${id}_${randomBytes(24).toString("hex")}`;
  await tx.apiKey.createMany({ data: { tenantId, id, userId, sha256: hashOf(key) } });
  return key;
}

/** Takes an id or a whole key. */
export const keyId = (idOrKey: string): string => /^lacre_(\w+?)_/.exec(idOrKey)?.[1] ?? idOrKey;

/** Asks the database every time, so that a revoked key or a deactivated user loses access at once. */
export async function authenticate({ pool }: Database, key: string): Promise<Caller | undefined> {
  const { rows } = await pool.query<Caller>({
    name: "authenticate",
    text: `SELECT tenant_id AS "tenantId", user_id AS "userId", permissions FROM lacre.authenticate($1)`,
    values: [hashOf(key)],
  });
  return rows[0];
}
