import { accountOf } from "../actor.js";
import { checkDecision } from "../dead-letters/filter.js";
import { Pace } from "../dead-letters/pace.js";
import type { DeadLetterFilter, Decided, Decision } from "../dead-letters/types.js";
import { bytesOf } from "../headers.js";
import { type LogSpan, logSpans, missingTopics } from "../kafka/admin.js";
import type { Kafka } from "../kafka/client.js";
import { groupsOn } from "../kafka/groups.js";
import { type AddressedRecord, transactionalProducer } from "../kafka/transactions.js";
import { ownHeaders } from "./dialects.js";
import type { Ledger } from "./ledger.js";
import type { ForeignLetter } from "./letters.js";

export interface Source {
  kafka: Kafka;
  ledger: Ledger;
  originHeader: string | undefined;
  spans(): Promise<LogSpan[]>;
  read(spans: LogSpan[], handled: Set<string>, filter: DeadLetterFilter): AsyncIterable<ForeignLetter>;
}

export interface ForeignDecision extends Decision {
  /** Where every record goes, whatever its headers say. */
  to?: string;
  /** Before anything is sent: each topic that will get records, and the groups that read it. */
  onReach?: (groups: Record<string, string[]>) => void;
}

export interface ForeignDecided extends Decided {
  /** For each topic that got records, or would, the groups that read it. */
  groups?: Record<string, string[]>;
  /** Records left alone, because nothing says where they came from. */
  withoutOrigin?: number;
}

const BATCH_BYTES = 8_000_000;

/** Redrives or discards the records that the topic holds now. Those that arrive meanwhile are for a later run. */
export async function run(
  source: Source,
  action: "redrive" | "discard",
  decision: ForeignDecision,
): Promise<ForeignDecided> {
  checkDecision(action, decision);
  const { kafka, ledger } = source;
  const spans = await source.spans();
  const { total, topics, result } = await survey(source, spans, action, decision);
  if (total === 0 || decision.dryRun) return { count: total, ...result };

  const partitions = new Set((await logSpans(kafka, topics)).map(({ topic, partition }) => `${topic} ${partition}`));
  const account = accountOf(decision);
  function recordsFor({ obituary, record }: ForeignLetter): AddressedRecord[] {
    const { group, topic: origin, partition } = obituary;
    const topic = decision.to ?? origin;
    const entry = ledger.recordOf(record, { at: new Date().toISOString(), action, ...account, group, topic });
    if (action === "discard") return [entry];
    if (!topic) return [];
    // Its own partition, because its producer may not place keys as we would.
    const place = topic === origin && partitions.has(`${topic} ${partition}`) ? (partition ?? undefined) : undefined;
    const headers = ownHeaders(record.headers ?? {}, source.originHeader);
    return [{ topic, partition: place, key: record.key, value: record.value, headers }, entry];
  }

  await ledger.create();
  const producer = await transactionalProducer(kafka, ledger.topic);
  try {
    const pace = new Pace(decision);
    let count = 0;
    // The ledger is read again now that no other run can add to it.
    for await (const batch of inBatches(source.read(spans, await ledger.keys(), decision), pace.batch)) {
      const sendable = batch.map(recordsFor).filter((records) => records.length > 0);
      if (sendable.length === 0) continue;
      if (!(await pace.turn(sendable.length))) return { count, ...result, interrupted: true };
      await producer.send(sendable.flat());
      decision.onProgress?.({ step: "deciding", done: (count += sendable.length), total });
    }
    return { count, ...result };
  } finally {
    await producer.close();
  }
}

/** Reads everything once before anything is sent, to count it and to refuse what cannot work. */
async function survey(
  source: Source,
  spans: LogSpan[],
  action: "redrive" | "discard",
  decision: ForeignDecision,
): Promise<{ total: number; topics: string[]; result: Omit<ForeignDecided, "count"> }> {
  const missing = new Set(decision.ids);
  const destinations = new Set<string>();
  let [total, withoutOrigin] = [0, 0];
  for await (const { letter, record } of source.read(spans, await source.ledger.keys(), decision)) {
    if (record.headers?.["lacre-dlq-group"]) {
      throw new Error(
        "This topic holds copies of Lacre's own dead letters. Redrive or discard the letters themselves.",
      );
    }
    missing.delete(letter.id);
    const topic = decision.to ?? letter.topic;
    if (action === "redrive" && !topic) withoutOrigin++;
    else total++;
    if (action === "redrive" && topic) destinations.add(topic);
  }

  const result: Omit<ForeignDecided, "count"> = {};
  if (missing.size > 0 && decision.limit === undefined) result.missing = [...missing];
  if (withoutOrigin > 0) result.withoutOrigin = withoutOrigin;
  const topics = [...destinations];
  if (topics.length > 0) {
    const absent = await missingTopics(source.kafka, topics);
    if (absent.length > 0) throw new Error(`Kafka has no topic ${absent.join(" or ")}, so nothing was sent.`);
    result.groups = await groupsOn(source.kafka, topics);
    decision.onReach?.(result.groups);
  }
  return { total, topics, result };
}

async function* inBatches(letters: AsyncIterable<ForeignLetter>, size: number): AsyncGenerator<ForeignLetter[]> {
  let [batch, bytes]: [ForeignLetter[], number] = [[], 0];
  for await (const letter of letters) {
    bytes += bytesOf(letter.record);
    if (batch.push(letter) < size && bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  yield batch;
}
