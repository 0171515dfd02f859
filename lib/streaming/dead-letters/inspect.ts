import type { Encoding } from "../codecs/codec.js";
import { asBuffer } from "../headers.js";
import type { Query } from "./decide.js";
import { MATCHING, parametersOf } from "./filter.js";
import type { Action, CauseSummary, DeadLetter, DeadLetterFilter } from "./types.js";

/** Times travel as numbers, because Prisma would read them in the session's zone as if it were UTC. */
const epochMs = (time: string): string => `floor(extract(epoch FROM ${time}) * 1000)::float8`;

const BEHIND = `FROM lacre_streaming.parked w
  WHERE w.lane = d.lane AND w.partition_id = d.partition_id AND w.state <> 'done' AND w."offset" > d."offset"`;

const LETTER = `d.id::text, p.group_name AS "group", p.topic, d.key, d.attempts, d.error, d.cause,
  ${epochMs("d.dead_at")} AS "deadAt", (SELECT count(*)::int ${BEHIND}) AS waiting`;

type LetterRow = Omit<DeadLetter, "key" | "deadAt"> & { key: Uint8Array | null; deadAt: number };

function letterOf({ id, group, topic, key, attempts, error, cause, deadAt, waiting }: LetterRow): DeadLetter {
  const keyText = asBuffer(key)?.toString() ?? null;
  return { id, group, topic, key: keyText, attempts, error, cause, deadAt: new Date(deadAt), waiting };
}

export async function listLetters(query: Query, filter: DeadLetterFilter & { after?: string }): Promise<DeadLetter[]> {
  const rows = await query<LetterRow>(
    `SELECT ${LETTER} ${MATCHING} AND d.id > $10::bigint ORDER BY d.id LIMIT $11::int`,
    [...parametersOf(filter), filter.after ?? "0", filter.limit ?? null],
  );
  return rows.map(letterOf);
}

export async function listIds(query: Query, filter: DeadLetterFilter): Promise<string[]> {
  const parameters = [...parametersOf(filter), filter.limit ?? null];
  const rows = await query<{ id: string }>(`SELECT d.id::text ${MATCHING} ORDER BY d.id LIMIT $10::int`, parameters);
  return rows.map(({ id }) => id);
}

export async function summarize(query: Query, filter: DeadLetterFilter): Promise<CauseSummary[]> {
  const rows = await query<Omit<CauseSummary, "firstAt" | "lastAt"> & { firstAt: number; lastAt: number }>(
    `SELECT cause, "group", (SELECT error FROM lacre_streaming.parked WHERE id = latest) AS error,
       count, waiting, "firstAt", "lastAt"
     FROM (
       SELECT d.cause, p.group_name AS "group", max(d.id) AS latest, count(*)::int,
         sum((SELECT count(*) ${BEHIND}))::int AS waiting,
         ${epochMs("min(d.dead_at)")} AS "firstAt", ${epochMs("max(d.dead_at)")} AS "lastAt"
       ${MATCHING} GROUP BY 1, 2
     ) causes ORDER BY count DESC, cause, "group" LIMIT $10::int`,
    [...parametersOf(filter), filter.limit ?? null],
  );
  return rows.map((row) => ({ ...row, firstAt: new Date(row.firstAt), lastAt: new Date(row.lastAt) }));
}

export interface StoredLetter {
  letter: DeadLetter;
  partition: number;
  offset: number;
  eventId: string;
  value: Uint8Array | null;
  headers: Uint8Array;
  encoding: Encoding | null;
  errors: { attempt: number; at: string; error: string }[];
  behind: { eventId: string; parkedAt: string }[];
}

export async function findLetter(query: Query, filter: DeadLetterFilter): Promise<StoredLetter | undefined> {
  const [row] = await query<LetterRow & StoredLetter>(
    `SELECT ${LETTER}, p.partition, d."offset"::float8, d.event_id AS "eventId", d.value, d.headers, d.errors,
       (SELECT encoding FROM lacre_streaming.subscriptions s WHERE (s.group_name, s.topic) = (p.group_name, p.topic)),
       to_jsonb(ARRAY(
         SELECT jsonb_build_object('eventId', w.event_id, 'parkedAt', w.parked_at) ${BEHIND} ORDER BY w."offset" LIMIT 20
       )) AS behind
     ${MATCHING}`,
    parametersOf(filter),
  );
  return row && { ...row, letter: letterOf(row) };
}

export type ActionFilter = Pick<DeadLetterFilter, "ids" | "group" | "topic" | "tenant" | "since" | "until" | "limit">;

/** Newest first. */
export async function listActions(query: Query, filter: ActionFilter): Promise<Action[]> {
  const [ids, group, topic, , , , tenant, since, until] = parametersOf(filter);
  const rows = await query<Omit<Action, "at"> & { at: number }>(
    `SELECT ${epochMs("at")} AS at, action, actor, reason, group_name AS "group", topic, parked_id::text AS id,
       event_id AS "eventId", error, corrected
     FROM lacre_streaming.actions a
     WHERE ($1::bigint[] IS NULL OR parked_id = ANY ($1::bigint[])) AND ($2::text IS NULL OR group_name = $2)
       AND ($3::text IS NULL OR topic = $3) AND ($4::text IS NULL OR tenant = $4)
       AND ($5::text IS NULL OR a.at >= $5::text::timestamptz) AND ($6::text IS NULL OR a.at < $6::text::timestamptz)
     ORDER BY a.id DESC LIMIT $7::int`,
    [ids, group, topic, tenant, since, until, filter.limit ?? null],
  );
  return rows.map((row) => ({ ...row, at: new Date(row.at) }));
}
