import { accountOf } from "../actor.js";
import { pause } from "../backoff.js";
import type { Database } from "../database/database.js";
import type { Decision } from "./types.js";

export type Query = Database<never>["query"];

/** A relay that sends a batch twice leaves a copy of the event waiting behind it. A discard or a correction holds for that too. */
const DECIDE = `
  WITH chosen AS (
    SELECT d.id, d.partition_id, d.lane, d.event_id, d.tenant, d.error, p.group_name, p.topic,
      CASE WHEN $5::bytea IS NOT NULL THEN d.value END AS replaced_value
    FROM lacre_streaming.parked d JOIN lacre_streaming.partitions p ON p.id = d.partition_id
    WHERE d.id = ANY ($1::bigint[]) AND d.state = 'dead' ORDER BY d.id FOR UPDATE OF d
  ), decided AS (
    UPDATE lacre_streaming.parked d SET
      state = CASE $2 WHEN 'redrive' THEN 'due' ELSE 'discarded' END, attempts = 0, value = coalesce($5, d.value),
      due_at = now() + (c.place - 1) * $6::float8 * interval '1 second'
    FROM (SELECT id, row_number() OVER (ORDER BY id) AS place FROM chosen) c WHERE d.id = c.id
  ), copies AS (
    UPDATE lacre_streaming.parked w SET
      state = CASE $2 WHEN 'redrive' THEN w.state ELSE 'discarded' END, value = coalesce($5, w.value),
      due_at = CASE $2 WHEN 'discard' THEN now() END
    FROM chosen c
    WHERE ($2 = 'discard' OR $5 IS NOT NULL) AND w.state = 'waiting'
      AND (w.lane, w.partition_id, w.event_id) = (c.lane, c.partition_id, c.event_id)
  )
  INSERT INTO lacre_streaming.actions
    (action, actor, reason, group_name, topic, parked_id, event_id, tenant, error, corrected, replaced_value)
  SELECT $2, $3, $4, group_name, topic, id, event_id, tenant, error, $5 IS NOT NULL, replaced_value FROM chosen
  RETURNING parked_id::text AS id`;

/** Changes those of the rows that are still dead and records it, in one statement. Returns their ids. */
export async function decide(
  query: Query,
  action: "redrive" | "discard",
  ids: string[],
  decision: Decision,
  value: Buffer | null,
): Promise<string[]> {
  const { actor, reason } = accountOf(decision);
  const rows = await query<{ id: string }>(DECIDE, [
    ids,
    action,
    actor,
    reason,
    value,
    1 / (decision.rate ?? Infinity),
  ]);
  return rows.map(({ id }) => id);
}

export interface Outcomes {
  succeeded: number;
  deadAgain: number;
}

/** Of redriven rows, those that did not succeed, or have not yet. Only a row that died again can have been discarded. */
const UNSUCCESSFUL = `
  SELECT r.id::text, d.state = 'due' AS pending
  FROM unnest($1::bigint[]) r (id) LEFT JOIN lacre_streaming.parked d ON d.id = r.id
  WHERE d.state <> 'done' OR EXISTS (SELECT FROM lacre_streaming.actions a WHERE a.parked_id = r.id AND a.action = 'discard')`;

const WATCHED_AT_ONCE = 5_000;
const WATCH_MS = 200;

/** Waits until each redriven message has gone through or died again, or until the signal aborts. */
export async function awaitOutcomes(query: Query, ids: string[], decision: Decision): Promise<Outcomes> {
  const { signal = new AbortController().signal, onProgress } = decision;
  const outcomes = { succeeded: 0, deadAgain: 0 };
  const pending = [...ids];
  while (pending.length > 0 && !signal.aborted) {
    const watched = pending.splice(0, WATCHED_AT_ONCE);
    const rows = await query<{ id: string; pending: boolean | null }>(UNSUCCESSFUL, [watched]);
    const still = rows.filter((row) => row.pending).map(({ id }) => id);
    outcomes.succeeded += watched.length - rows.length;
    outcomes.deadAgain += rows.length - still.length;
    pending.push(...still);
    onProgress?.({ step: "waiting", done: ids.length - pending.length, total: ids.length });
    if (still.length > 0) await pause(WATCH_MS, signal);
  }
  return outcomes;
}
