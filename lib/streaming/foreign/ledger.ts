import { createTopics, logSpans, missingTopics } from "../kafka/admin.js";
import type { Kafka } from "../kafka/client.js";
import { scan, type ScannedRecord } from "../kafka/scan.js";
import type { AddressedRecord } from "../kafka/transactions.js";

export interface LedgerEntry {
  at: string;
  action: "redrive" | "discard";
  actor: string;
  reason: string | null;
  group: string | null;
  /** Where it was sent, or would have been. */
  topic: string | null;
}

/** The timestamp tells apart two records at one offset of a topic that was deleted and made again. */
export const ledgerKey = ({ partition, offset, timestamp }: ScannedRecord): string =>
  `${partition}:${offset}@${timestamp}`;

/**
 * What has been done with a dead-letter topic's records. It is a compacted topic beside that one, so an entry and the
 * record that it is about are written in one Kafka transaction, and no database is needed.
 */
export class Ledger {
  readonly topic: string;
  readonly #kafka: Kafka;

  constructor(kafka: Kafka, deadLetterTopic: string) {
    this.#kafka = kafka;
    this.topic = `${deadLetterTopic}.lacre-ledger`;
  }

  create(): Promise<void> {
    return createTopics(this.#kafka, [{ name: this.topic, partitions: 1, config: { "cleanup.policy": "compact" } }]);
  }

  /** Oldest first. */
  async *entries(): AsyncGenerator<[key: string, entry: LedgerEntry]> {
    if ((await missingTopics(this.#kafka, [this.topic])).length > 0) return;
    for await (const { key, value } of scan(this.#kafka, await logSpans(this.#kafka, [this.topic]))) {
      if (key && value) yield [key.toString(), JSON.parse(value.toString()) as LedgerEntry];
    }
  }

  async keys(): Promise<Set<string>> {
    const keys = new Set<string>();
    for await (const [key] of this.entries()) keys.add(key);
    return keys;
  }

  recordOf(record: ScannedRecord, entry: LedgerEntry): AddressedRecord {
    const [key, value] = [Buffer.from(ledgerKey(record)), Buffer.from(JSON.stringify(entry))];
    return { topic: this.topic, key, value, headers: {} };
  }
}
