import pg from "pg";
import { connect, type Database, pgDatabase, type Streaming, type Topic } from "../lib/streaming/index.js";

export interface Settings {
  databaseUrl: string;
  brokers: string[];
  registryUrl: string;
  topic: string;
  seed: number;
}

export interface Application {
  pool: pg.Pool;
  database: Database<pg.ClientBase>;
  streaming: Streaming<pg.ClientBase>;
  events: Topic<{ id: number }, pg.ClientBase>;
}

/** `published` is what committed, with each event's place in its key. `applied` is what the handlers wrote. */
export const TABLES = `
  CREATE TABLE places (key text PRIMARY KEY, last integer NOT NULL);
  CREATE TABLE published (id integer PRIMARY KEY, key text NOT NULL, place integer NOT NULL);
  CREATE TABLE applied (position bigserial PRIMARY KEY, id integer NOT NULL);
  CREATE TABLE mended (event_id text PRIMARY KEY)`;

export async function open({ databaseUrl, brokers, registryUrl, topic }: Settings): Promise<Application> {
  const pool = new pg.Pool({ connectionString: databaseUrl });
  const [database, quiet] = [pgDatabase(pool), (): void => undefined];
  const streaming = await connect({
    brokers,
    registryUrl,
    database,
    logger: { info: quiet, warn: quiet, error: quiet },
  });
  await streaming.migrate();
  const schema = { type: "record", name: "Soaked", fields: [{ name: "id", type: "int" }] };
  return { pool, database, streaming, events: await streaming.topic({ name: topic, schema, partitions: 6 }) };
}
