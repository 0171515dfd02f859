import { type Database, openDatabase, type Tx } from "../adapters/database.js";
import { required, type Settings } from "../adapters/settings.js";
import { accountOf } from "../lib/streaming/actor.js";
import { audit } from "../records/audit/audit.js";
import { currentTenant, type Tenant } from "../records/directory/tenants.js";
import { Failure } from "./failure.js";

/** Runs an administrator's command on the database, under the role made for those. */
export async function asAdmin<Value>(settings: Settings, work: (database: Database) => Promise<Value>): Promise<Value> {
  const database = openDatabase(required(settings, "LACRE_DATABASE_URL"), "admin", { timeoutMs: 600_000 });
  try {
    // The driver names what is wrong with a connection more plainly than Prisma does.
    await database.pool.query("SELECT 1");
    return await work(database);
  } finally {
    await database.close();
  }
}

export async function existingTenant(tx: Tx, slug: string): Promise<Tenant> {
  const tenant = await currentTenant(tx);
  if (!tenant) throw new Failure(`There is no tenant "${slug}". Create it with: lacre tenant apply FILE`, 1);
  return tenant;
}

export const inTenant = <Value>(settings: Settings, slug: string, work: (tx: Tx) => Promise<Value>): Promise<Value> =>
  asAdmin(settings, (database) => database.withTenant(slug, (tx) => existingTenant(tx, slug).then(() => work(tx))));

/** A command has no user of the tenant, so its actor is the account that ran it. No user's id has a colon. */
export const auditCommand = (
  tx: Tx,
  tenantId: string,
  action: string,
  resource: string,
  details?: object,
): Promise<void> => audit(tx, { tenantId, userId: `cli:${accountOf({}).actor}` }, action, resource, details);
