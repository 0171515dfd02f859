// The two ways that an application reaches PostgreSQL. Plain JavaScript, because worker.js runs it with no compiler.
import { PrismaPg } from "@prisma/adapter-pg";
import { pgDatabase, prismaDatabase } from "lacre/streaming";
import pg from "pg";
import { PrismaClient } from "../../dist/prisma/client/client.js";

export function openClient(client, url) {
  const pool = new pg.Pool({ connectionString: url, max: 12 });
  pool.on("error", () => undefined);
  const database =
    client === "prisma" ? prismaDatabase(new PrismaClient({ adapter: new PrismaPg(pool) })) : pgDatabase(pool);
  return { pool, database };
}

const SCHEMA = { type: "record", name: "Named", fields: [{ name: "name", type: "string" }] };

export const topicOptions = (name, format, partitions) => ({
  name,
  format,
  partitions,
  schema: format === "avro" ? SCHEMA : undefined,
});

/** An event is known by its name, which starts with its key: "a1", or "k12-3". */
export const eventOf = (name, format) => ({
  key: name.replace(/-?\d+$/, ""),
  value: format === "bytes" ? name : { name },
});

export const nameOf = ({ value }) => value?.name ?? String(value);

export const writeRow = (database, tx, group, message) =>
  database.query(
    "INSERT INTO applied (group_name, key, name, attempt, pid) VALUES ($1, $2, $3, $4::int, $5::int)",
    [group, message.key, nameOf(message), message.attempt, process.pid],
    tx,
  );
