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
  /** An offset that Kafka had accepted. */
  committed: number;
  /** Everything below this offset is finished or parked. */
  handedOver: number;
  /** For each lane with parked rows: how many are unfinished, and the highest offset ever parked. */
  lanes: { lane: string; unfinished: number; highest: number }[];
}

export const isFenced = (error: unknown): boolean => error instanceof Error && error.message.includes("lacre_fenced");

/**
 * Waits for the previous owner's open transactions, then shuts it out. If `patient`, it takes nothing from an owner
 * that is alive. If `rewound`, what the database knows of the partition's offsets is forgotten.
 */
export async function takePartition<Tx>(
  database: Database<Tx>,
  group: string,
  { topic, partition }: TopicPartition,
  { patient, rewound }: { patient: boolean; rewound: boolean },
): Promise<Takeover | undefined> {
  const [taken] = await database.query<Pick<Ownership, "id" | "epoch"> & Omit<Takeover, "ownership" | "lanes">>(
    `SELECT id, epoch, crashes, committed::float8, handed_over::float8 AS "handedOver"
     FROM lacre_streaming.take_partition($1, $2, $3::int, $4, $5)`,
    [group, topic, partition, patient, rewound],
  );
  if (!taken) return undefined;
  const lanes = await database.query<Takeover["lanes"][number]>(
    `SELECT lane, (count(*) FILTER (WHERE state <> 'done'))::int AS unfinished, max("offset")::float8 AS highest
     FROM lacre_streaming.parked WHERE partition_id = $1::int GROUP BY lane`,
    [taken.id],
  );
  const { id, epoch, ...state } = taken;
  return { ownership: { topic, partition, id, epoch }, ...state, lanes };
}

/** Throws an error that `isFenced` knows if another consumer has taken the partition. */
export async function checkOwnership<Tx>(database: Database<Tx>, { id, epoch }: Ownership): Promise<void> {
  await database.query("SELECT lacre_streaming.fence($1::int, $2::int, 0)", [id, epoch]);
}

/** Tells the next owner that nothing here crashed, and where to go on from. */
export async function releasePartition<Tx>(
  database: Database<Tx>,
  { id, epoch }: Ownership,
  { committed, handedOver }: Pick<Takeover, "committed" | "handedOver">,
): Promise<void> {
  await database.query("SELECT lacre_streaming.release_partition($1::int, $2::int, $3::bigint, $4::bigint)", [
    id,
    epoch,
    committed,
    handedOver,
  ]);
}
