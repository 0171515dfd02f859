import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import type { Database } from "./database.js";

/**
 * Applies, in one transaction, each `<folder>/<name>/migration.sql` that `<schema>.migrations` does not list yet, and
 * returns their names. Two runs at once take turns. Migrations of a later release are left alone.
 */
export async function applyMigrations<Tx>(database: Database<Tx>, schema: string, folder: URL): Promise<string[]> {
  const names = (await readdir(folder)).toSorted();
  return database.transaction(async (tx) => {
    await database.query("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))::text", [`migrate ${schema}`], tx);
    // Even IF NOT EXISTS needs the right to create, which an application's role may lack once all is in place.
    const [ledger] = await database.query<{ found: boolean }>(
      "SELECT to_regclass($1) IS NOT NULL AS found",
      [`${schema}.migrations`],
      tx,
    );
    if (!ledger?.found) {
      await database.execute(
        `CREATE SCHEMA IF NOT EXISTS ${schema};
         CREATE TABLE ${schema}.migrations
           (name text PRIMARY KEY, sha256 text NOT NULL, applied_at timestamptz NOT NULL DEFAULT now())`,
        tx,
      );
    }
    const done = await database.query<{ name: string; sha256: string }>(
      `SELECT name, sha256 FROM ${schema}.migrations`,
      [],
      tx,
    );

    const applied: string[] = [];
    for (const name of names) {
      const script = await readFile(new URL(`${name}/migration.sql`, folder), "utf8");
      const sha256 = createHash("sha256").update(script.replaceAll("\r\n", "\n")).digest("hex");
      const earlier = done.find((migration) => migration.name === name);
      if (earlier && earlier.sha256 !== sha256) {
        throw new Error(`Migration ${name} has changed since it was applied to this database. Use a new database.`);
      }
      if (earlier) continue;
      await database.execute(script, tx);
      await database.query(`INSERT INTO ${schema}.migrations (name, sha256) VALUES ($1, $2)`, [name, sha256], tx);
      applied.push(name);
    }
    return applied;
  });
}
