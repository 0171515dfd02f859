import { storable } from "../logger.js";
import type { DeadLetterFilter, Decision } from "./types.js";

/** The dead rows `d`, of partitions `p`, that a filter's nine parameters select. */
export const MATCHING = `
  FROM lacre_streaming.parked d JOIN lacre_streaming.partitions p ON p.id = d.partition_id
  WHERE d.state = 'dead'
    AND ($1::bigint[] IS NULL OR d.id = ANY ($1::bigint[]))
    AND ($2::text IS NULL OR p.group_name = $2)
    AND ($3::text IS NULL OR p.topic = $3)
    AND ($4::bytea IS NULL OR d.key = $4)
    AND ($5::text IS NULL OR d.cause = lower($5))
    AND ($6::text IS NULL OR strpos(lower(d.error), lower($6)) > 0)
    AND ($7::text IS NULL OR d.tenant = $7)
    AND ($8::text IS NULL OR d.dead_at >= $8::text::timestamptz)
    AND ($9::text IS NULL OR d.dead_at < $9::text::timestamptz)`;

export const isId = (text: string): boolean => /^\d{1,18}$/.test(text);

export function parametersOf(filter: DeadLetterFilter): unknown[] {
  const { ids, group, topic, key, cause, error, tenant, since, until } = filter;
  const text = (value: string | undefined): string | null => (value === undefined ? null : storable(value));
  return [
    ids?.map(String).filter(isId) ?? null,
    text(group),
    text(topic),
    key === undefined ? null : Buffer.from(key),
    text(cause),
    text(error),
    text(tenant),
    since?.toISOString() ?? null,
    until?.toISOString() ?? null,
  ];
}

/** Whether a decision says what it is about. A forgotten argument must not discard everything. */
export const isAimed = ({ all, ids, group, topic, key, cause, error, since, until }: Decision): boolean =>
  Boolean(all || ids || group || topic || key !== undefined || cause || error || since || until);

export function checkDecision(action: "redrive" | "discard", decision: Decision): void {
  if (!isAimed(decision)) throw new TypeError(`Say what to ${action}: ids, a filter, or all.`);
  if (action === "discard" && !decision.reason?.trim() && !decision.dryRun)
    throw new TypeError("A discard needs a reason.");
  if (decision.rate !== undefined && !(decision.rate > 0)) throw new RangeError("rate must be above zero.");
}
