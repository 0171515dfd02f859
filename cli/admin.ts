import { type Database, openDatabase, type Tx } from "../adapters/database.js";
import { required, type Settings } from "../adapters/settings.js";
import { currentTenant } from "../records/directory/tenants.js";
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

export function inTenant<Value>(settings: Settings, slug: string, work: (tx: Tx) => Promise<Value>): Promise<Value> {
  return asAdmin(settings, (database) =>
    database.withTenant(slug, async (tx) => {
      if (await currentTenant(tx)) return work(tx);
      throw new Failure(`There is no tenant "${slug}". Create it with: lacre tenant apply FILE`, 1);
    }),
  );
}
