import pg from "pg";
import { kafkaSettings } from "../../adapters/kafka.js";
import { required, type Settings } from "../../adapters/settings.js";
import { Registry } from "../../lib/streaming/codecs/registry.js";
import { DeadLetters } from "../../lib/streaming/dead-letters/dead-letters.js";
import { ForeignDeadLetters } from "../../lib/streaming/foreign/topic.js";
import { type Database, type DeadLetterFilter, pgDatabase } from "../../lib/streaming/index.js";
import { createKafka } from "../../lib/streaming/kafka/client.js";
import { Failure } from "../failure.js";
import type { JsonOption } from "../output.js";
import { applicationSettings } from "../settings.js";
import { givenSettings } from "../stack/environment.js";

export interface SourceOptions extends JsonOption, DeadLetterFilter {
  kafkaTopic?: string;
  originHeader?: string;
  to?: string;
}

export type Source = DeadLetters<pg.ClientBase> | ForeignDeadLetters;

/** The database may be any application's, so this takes none of the platform's roles. */
export async function withDatabase<Value>(
  settings: Settings,
  work: (database: Database<pg.ClientBase>) => Promise<Value>,
): Promise<Value> {
  const pool = new pg.Pool({
    connectionString: required(settings, "LACRE_DATABASE_URL"),
    application_name: "lacre",
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
  });
  try {
    return await work(pgDatabase(pool));
  } finally {
    await pool.end();
  }
}

/** Opens the dead letters that the options name: Lacre's own, or those in another framework's topic. */
export function withSource<Value>(options: SourceOptions, work: (source: Source) => Promise<Value>): Promise<Value> {
  const { kafkaTopic, originHeader, to } = options;
  const settings = applicationSettings();
  const registryAt = (url?: string): Registry | undefined => (url ? new Registry(url) : undefined);
  if (kafkaTopic !== undefined) {
    const kafka = createKafka(kafkaSettings(settings));
    return work(new ForeignDeadLetters(kafka, kafkaTopic, { originHeader }, registryAt(settings.LACRE_REGISTRY_URL)));
  }
  if (originHeader !== undefined || to !== undefined) throw new Failure("--origin-header and --to need --kafka-topic.");
  // Unless one is named, each group's own registry is asked.
  return withDatabase(settings, (database) =>
    work(new DeadLetters(database, registryAt(givenSettings().LACRE_REGISTRY_URL))),
  );
}
