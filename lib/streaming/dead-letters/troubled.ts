import { laneOfKey } from "../consumer/delivery.js";
import type { Database } from "../database/database.js";

/** Which of these keys have a message that failed and is being retried, or is dead, in any group. */
export async function troubledKeys<Tx>(database: Database<Tx>, keys: string[]): Promise<Set<string>> {
  const lanes = keys.map((key) => laneOfKey(Buffer.from(key)));
  const rows = await database.query<{ lane: string }>(
    "SELECT lane FROM lacre_streaming.parked WHERE lane = ANY ($1::text[]) AND state <> 'done' AND error IS NOT NULL",
    [lanes],
  );
  const troubled = new Set(rows.map((row) => row.lane));
  return new Set(keys.filter((_, index) => troubled.has(lanes[index] ?? "")));
}
