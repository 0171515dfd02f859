import { causeOf } from "../dead-letters/cause.js";
import type { CauseSummary, DeadLetter, DeadLetterFilter } from "../dead-letters/types.js";
import { lastValue, TENANT_HEADER } from "../headers.js";
import type { ScannedRecord } from "../kafka/scan.js";
import { describeError } from "../logger.js";
import { type Obituary, obituaryOf } from "./dialects.js";

export interface ForeignLetter {
  letter: DeadLetter;
  obituary: Obituary;
  record: ScannedRecord;
}

export function foreignLetterOf(record: ScannedRecord, originHeader: string | undefined): ForeignLetter {
  const obituary = obituaryOf(record.headers ?? {}, originHeader);
  const error = describeError(obituary.error);
  const letter = {
    id: `${record.partition}:${record.offset}`,
    group: obituary.group,
    topic: obituary.topic,
    key: record.key?.toString() ?? null,
    attempts: null,
    error,
    cause: causeOf(error, record.key),
    deadAt: new Date(Number(record.timestamp)),
    waiting: 0,
  };
  return { letter, obituary, record };
}

export function matcherOf(filter: DeadLetterFilter): (found: ForeignLetter) => boolean {
  const { group, topic, key, cause, error, tenant, since, until } = filter;
  const ids = filter.ids && new Set(filter.ids);
  const is = (wanted: string | undefined, value: string | null | undefined): boolean =>
    wanted === undefined || wanted === value;
  return ({ letter, record }) =>
    (!ids || ids.has(letter.id)) &&
    is(group, letter.group) &&
    is(topic, letter.topic) &&
    is(key, letter.key) &&
    is(cause?.toLowerCase(), letter.cause) &&
    is(tenant, lastValue(record.headers?.[TENANT_HEADER])?.toString()) &&
    letter.error.toLowerCase().includes(error?.toLowerCase() ?? "") &&
    (!since || letter.deadAt >= since) &&
    (!until || letter.deadAt < until);
}

export async function summarize(letters: AsyncIterable<ForeignLetter>): Promise<CauseSummary[]> {
  const causes = new Map<string, CauseSummary>();
  for await (const { letter } of letters) {
    const { cause, group, error, deadAt } = letter;
    const name = `${cause} ${group}`;
    const summary = causes.get(name) ?? { cause, group, error, count: 0, waiting: 0, firstAt: deadAt, lastAt: deadAt };
    summary.count++;
    if (deadAt < summary.firstAt) summary.firstAt = deadAt;
    if (deadAt > summary.lastAt) summary.lastAt = deadAt;
    causes.set(name, summary);
  }
  return [...causes.values()].toSorted((a, b) => b.count - a.count);
}
