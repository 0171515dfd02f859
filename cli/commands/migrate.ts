import { fileURLToPath } from "node:url";
import pg from "pg";
import { SERVICES } from "../../adapters/database.js";
import { required, type Settings } from "../../adapters/settings.js";
import { Storage } from "../../adapters/storage.js";
import { streamingSettings } from "../../adapters/topics.js";
import { Registry } from "../../lib/streaming/codecs/registry.js";
import { applyMigrations } from "../../lib/streaming/database/migrate.js";
import { connect, deadLetterTopic, pgDatabase } from "../../lib/streaming/index.js";
import { catalogue } from "../../schemas/events.js";
import { type JsonOption, report } from "../output.js";
import { publishFolder } from "../schemas/publish.js";
import { currentSettings } from "../settings.js";

export async function migrate(options: JsonOption): Promise<void> {
  const applied = await migrateAll(currentSettings());
  const lines = [...applied.map((name) => `Applied ${name}.`), "Tables, topics, schemas and buckets are up to date."];
  report(options, { applied }, lines.join("\n"));
}

/** Returns the database migrations that this run applied. */
export async function migrateAll(settings: Settings): Promise<string[]> {
  const services = new URL(required(settings, "LACRE_DATABASE_URL"));
  const owner = new URL(settings.LACRE_ADMIN_DATABASE_URL ?? services);
  // The admin URL says who migrates. Which database, the services' URL says.
  owner.pathname = services.pathname;
  const storage = new Storage(settings);
  const pool = new pg.Pool({ connectionString: owner.href, connectionTimeoutMillis: 10_000 });
  const database = pgDatabase(pool);
  const streaming = await connect({ ...streamingSettings(settings), database });
  const turn = await pool.connect();
  try {
    // The registry and the broker do not take kindly to two identical requests at once either.
    await turn.query("SELECT pg_advisory_lock(hashtextextended('lacre migrate', 0))");
    await streaming.migrate();
    const applied = await applyMigrations(database, "lacre", new URL("../../prisma/migrations/", import.meta.url));
    await grantServiceRoles(pool, decodeURIComponent(services.username));
    const schemas = fileURLToPath(new URL("../../schemas", import.meta.url));
    await publishFolder(schemas, new Registry(required(settings, "LACRE_REGISTRY_URL")), { level: "full" });
    for (const topic of Object.values(catalogue)) {
      await streaming.topic(topic);
      for (const group of topic.groups)
        await streaming.topic({ name: deadLetterTopic(topic.name, group), format: "bytes" });
    }
    await storage.createBuckets();
    return applied;
  } finally {
    turn.release(true);
    await streaming.close();
    await pool.end();
  }
}

/** Lets the login of LACRE_DATABASE_URL take any service's role. */
async function grantServiceRoles(pool: pg.Pool, login: string): Promise<void> {
  const roles = SERVICES.map((service) => `lacre_${service}`).join(", ");
  await pool.query(`GRANT ${roles} TO ${login ? pg.escapeIdentifier(login) : "CURRENT_USER"}`);
}
