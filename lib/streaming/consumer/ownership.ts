import type { Database } from "../database/database.js";
import type { TopicPartition } from "../kafka/membership.js";

/** The right to write for one partition of one group. A later takeover voids it. */
export interface Ownership extends TopicPartition {
  id: number;
  epoch: number;
}

export interface Takeover {
  ownership: Ownership;
  /** Owners in a row that died without moving the committed offset. */
  crashes: number;
  /** For each lane with parked rows: how many are unfinished, and the highest offset ever parked. */
  lanes: { lane: string; unfinished: number; highest: number }[];
}

export const isFenced = (error: unknown): boolean => error instanceof Error && error.message.includes("lacre_fenced");

/** Waits for the previous owner's open transactions, then shuts it out. */
export async function takePartition<Tx>(
  database: Database<Tx>,
  group: string,
  { topic, partition }: TopicPartition,
): Promise<Takeover> {
  const [taken] = await database.query<{ id: number; epoch: number; crashes: number }>(
    "SELECT id, epoch, crashes FROM lacre_streaming.take_partition($1, $2, $3::int)",
    [group, topic, partition],
  );
  if (!taken) throw new Error(`Partition ${partition} of ${topic} could not be taken.`);
  const lanes = await database.query<Takeover["lanes"][number]>(
    `SELECT lane, (count(*) FILTER (WHERE state <> 'done'))::int AS unfinished, max("offset")::float8 AS highest
     FROM lacre_streaming.parked WHERE partition_id = $1::int GROUP BY lane`,
    [taken.id],
  );
  return { ownership: { topic, partition, id: taken.id, epoch: taken.epoch }, crashes: taken.crashes, lanes };
}

/** Throws an error that `isFenced` knows if another consumer has taken the partition. */
export async function checkOwnership<Tx>(database: Database<Tx>, { id, epoch }: Ownership): Promise<void> {
  await database.query("SELECT lacre_streaming.fence($1::int, $2::int, 0)", [id, epoch]);
}

/** Tells the next owner that nothing here crashed. */
export async function releasePartition<Tx>(database: Database<Tx>, { id, epoch }: Ownership): Promise<void> {
  await database.query("SELECT lacre_streaming.release_partition($1::int, $2::int)", [id, epoch]);
}
