import type kafkajs from "kafkajs";
import type { Kafka } from "./client.js";
import { partitioner } from "./partitioner.js";

export interface OutgoingRecord {
  key: Buffer | null;
  value: Buffer | null;
  headers: Record<string, Buffer | Buffer[]>;
}

const SEND_TIMEOUT_MS = 5_000;

/** Whether one of these replies of the broker is behind an error. */
export function hasType(error: unknown, ...types: string[]): boolean {
  const { type = "", cause } = error as { type?: string; cause?: unknown };
  return types.includes(type) || (!!cause && hasType(cause, ...types));
}

export const isTooLarge = (error: unknown): boolean => hasType(error, "MESSAGE_TOO_LARGE", "RECORD_LIST_TOO_LARGE");

/**
 * Sends batches, and resolves only when every replica in sync has all of a batch.
 *
 * It is not idempotent, and it does not retry: kafkajs reuses sequence numbers after a failure, and its retries can
 * resolve without having written a partition whose leader moved. Callers send the batch again; event ids absorb that.
 */
export class Producer {
  readonly #kafka: Kafka;
  /** A connection for each topic, so that one topic's failure resets no other's. */
  readonly #producers = new Map<string, kafkajs.Producer>();

  constructor(kafka: Kafka) {
    this.#kafka = kafka;
  }

  /** One call at a time for each topic. */
  async send(topic: string, records: OutgoingRecord[]): Promise<void> {
    try {
      const producer = this.#producers.get(topic) ?? (await this.#connect(topic));
      const replies = await producer.send({ topic, messages: records, acks: -1, timeout: SEND_TIMEOUT_MS });
      const written = new Set(replies.filter((reply) => reply.errorCode === 0).map((reply) => reply.partition));
      if (!records.every((record: kafkajs.Message) => written.has(record.partition ?? -1))) {
        throw new Error(`Kafka did not acknowledge every partition of ${topic}.`);
      }
    } catch (error) {
      await this.#disconnect(topic);
      throw error;
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#producers.keys()].map((topic) => this.#disconnect(topic)));
  }

  async #connect(topic: string): Promise<kafkajs.Producer> {
    const producer = this.#kafka.producer({
      allowAutoTopicCreation: false,
      retry: { retries: 0 },
      // The choice is noted on each record, so that the reply can be checked.
      createPartitioner: () => {
        const choose = partitioner();
        return (target) => (target.message.partition = choose(target));
      },
    });
    this.#producers.set(topic, producer);
    await producer.connect();
    return producer;
  }

  async #disconnect(topic: string): Promise<void> {
    const producer = this.#producers.get(topic);
    this.#producers.delete(topic);
    await producer?.disconnect();
  }
}
