import type { Application } from "./application.js";
import { chance } from "./chance.js";

export const BATCH = 50;

const RECORD = `
  WITH placed AS (
    INSERT INTO places SELECT key, count(*) FROM unnest($2::text[]) key GROUP BY key ORDER BY key
    ON CONFLICT (key) DO UPDATE SET last = places.last + excluded.last RETURNING key, last
  )
  INSERT INTO published
  SELECT id, key, last + 1 - row_number() OVER (PARTITION BY key ORDER BY id DESC)
  FROM unnest($1::int[], $2::text[]) AS event (id, key) JOIN placed USING (key)`;

/** Publishes these events in one transaction. One time in twenty it first rolls back another, of negative ids. */
export async function publish({ pool, events }: Application, seed: number, keys: number, ids: number[]): Promise<void> {
  const names = ids.map((id) => `key-${Math.floor(keys * chance(seed, "key", id))}`);
  const client = await pool.connect();
  async function write(written: number[], ending: "COMMIT" | "ROLLBACK"): Promise<void> {
    await client.query("BEGIN");
    await client.query(RECORD, [written, names]);
    await events.publish(
      client,
      written.map((id, index) => ({ key: names[index] ?? "", value: { id } })),
    );
    await client.query(ending);
  }
  if (chance(seed, "rollback", ...ids) < 0.05)
    await write(
      ids.map((id) => -1 - id),
      "ROLLBACK",
    );
  await write(ids, "COMMIT");
  client.release();
}
