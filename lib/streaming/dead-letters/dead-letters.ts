import { laneOfKey } from "../consumer/delivery.js";
import type { Database } from "../database/database.js";
import { asBuffer } from "../headers.js";

export interface DeadLetter {
  id: string;
  group: string;
  topic: string;
  key: string | null;
  attempts: number;
  error: string;
  cause: string;
  deadAt: Date;
  /** Messages of the same key that are held behind it. */
  waiting: number;
}

export interface DeadLetterFilter {
  ids?: string[];
  group?: string;
  topic?: string;
  key?: string;
}

export interface Decision {
  actor: string;
  reason?: string;
}

const MATCHING = `
  FROM lacre_streaming.parked d JOIN lacre_streaming.partitions p ON p.id = d.partition_id
  WHERE d.state = 'dead' AND ($1::bigint[] IS NULL OR d.id = ANY ($1::bigint[]))
    AND ($2::text IS NULL OR p.group_name = $2) AND ($3::text IS NULL OR p.topic = $3) AND ($4::bytea IS NULL OR d.key = $4)`;

const parametersOf = ({ ids, group, topic, key }: DeadLetterFilter): unknown[] => [
  ids ?? null,
  group ?? null,
  topic ?? null,
  key === undefined ? null : Buffer.from(key),
];

/** Dead messages. Redrive and discard only change a row's state; the group that failed does the rest, in key order. */
export class DeadLetters<Tx> {
  readonly #database: Database<Tx>;

  constructor(database: Database<Tx>) {
    this.#database = database;
  }

  async list(filter: DeadLetterFilter = {}): Promise<DeadLetter[]> {
    const rows = await this.#database.query<Omit<DeadLetter, "key"> & { key: Uint8Array | null }>(
      `SELECT d.id::text, p.group_name AS "group", p.topic, d.key, d.attempts, d.error, d.cause, d.dead_at AS "deadAt",
         (SELECT count(*)::int - 1 FROM lacre_streaming.parked w
          WHERE w.lane = d.lane AND w.partition_id = d.partition_id AND w.state <> 'done') AS waiting
       ${MATCHING} ORDER BY d.id`,
      parametersOf(filter),
    );
    return rows.map((row) => ({ ...row, key: asBuffer(row.key)?.toString() ?? null }));
  }

  /** Gives the messages their attempts back. */
  redrive(options: DeadLetterFilter & Decision): Promise<{ count: number }> {
    return this.#decide("redrive", "due", options);
  }

  discard(options: DeadLetterFilter & Required<Decision>): Promise<{ count: number }> {
    return this.#decide("discard", "discarded", options);
  }

  async #decide(action: string, state: string, options: DeadLetterFilter & Decision): Promise<{ count: number }> {
    const rows = await this.#database.query(
      `WITH chosen AS (SELECT d.id, d.event_id, p.group_name, p.topic ${MATCHING} FOR UPDATE OF d),
       changed AS (
         UPDATE lacre_streaming.parked SET state = $5, due_at = now(), attempts = 0 WHERE id IN (SELECT id FROM chosen))
       INSERT INTO lacre_streaming.actions (action, actor, reason, group_name, topic, parked_id, event_id)
       SELECT $6, $7, $8, group_name, topic, id, event_id FROM chosen RETURNING 1`,
      [...parametersOf(options), state, action, options.actor, options.reason ?? null],
    );
    return { count: rows.length };
  }
}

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
