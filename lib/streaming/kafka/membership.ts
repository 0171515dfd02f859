import type kafkajs from "kafkajs";
import { outageDelay, pause } from "../backoff.js";
import type { RawHeaders } from "../headers.js";
import { describeError, type Logger } from "../logger.js";
import type { Kafka } from "./client.js";

export interface TopicPartition {
  topic: string;
  partition: number;
}

export interface FetchedRecord {
  offset: string;
  timestamp: string;
  key: Buffer | null;
  value: Buffer | null;
  headers?: RawHeaders;
}

export interface FetchedBatch extends TopicPartition {
  messages: FetchedRecord[];
  /** The batch spans from `first` up to but not `next`, which counts the records that are not to be delivered. */
  first: number;
  next: number;
  highWatermark: number;
}

export interface MembershipOptions {
  group: string;
  topics: string[];
  sessionTimeoutMs: number;
  logger: Logger;
  /** After every join. Fetching then starts again at the committed offsets. */
  onAssigned(partitions: TopicPartition[]): void;
  /** Must return at once: while it runs, nothing is fetched and no heartbeat is sent. */
  onBatch(batch: FetchedBatch): void;
}

function batchOf(
  { topic, partition, highWatermark }: TopicPartition & { highWatermark: string },
  messages: FetchedRecord[],
  first: string | null,
  last: string,
): FetchedBatch {
  const span = { first: Number(first ?? last), next: Number(last) + 1 };
  return { topic, partition, messages, ...span, highWatermark: Number(highWatermark) };
}

const FIRST_JOIN_TRIES = 20;

/** A new or recovering cluster gives these for a few seconds, and kafkajs does not wait them all out. */
function isPassing(error: unknown): boolean {
  const { name, retriable, cause } = error as kafkajs.KafkaJSError;
  if (name === "KafkaJSGroupCoordinatorNotFound" || (name === "KafkaJSProtocolError" && retriable)) return true;
  return !!cause && isPassing(cause);
}

/** A seat in a consumer group, taken again whenever it is lost. It never commits by itself. */
export class Membership {
  readonly #kafka: Kafka;
  readonly #options: MembershipOptions;
  readonly #stop = new AbortController();
  readonly #paused = new Map<string, TopicPartition>();
  #consumer: kafkajs.Consumer | undefined;
  #lost: (error: unknown) => void = () => undefined;
  #keeping: Promise<void> | undefined;

  constructor(kafka: Kafka, options: MembershipOptions) {
    this.#kafka = kafka;
    this.#options = options;
  }

  /** Resolves once in the group. Only this first join may fail; later ones are repeated until they work. */
  async start(): Promise<void> {
    for (let failures = 1; !this.#keeping; failures++) {
      try {
        this.#keeping = this.#keep((await this.#join()).lost);
      } catch (error) {
        if (failures === FIRST_JOIN_TRIES || !isPassing(error)) throw error;
        await pause(outageDelay(failures), this.#stop.signal);
      }
    }
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    this.#lost("stopped");
    await this.#keeping;
  }

  rejoin(reason: string): void {
    this.#lost(reason);
  }

  /** Offsets are of the next record to read. */
  async commit(offsets: (TopicPartition & { offset: number })[]): Promise<void> {
    const consumer = this.#consumer;
    if (!consumer) throw new Error("Not in the group.");
    await consumer.commitOffsets(offsets.map((each) => ({ ...each, offset: String(each.offset) })));
    // A consumer that is stopping skips the commit without an error.
    if (consumer !== this.#consumer) throw new Error("Left the group.");
  }

  setPaused({ topic, partition }: TopicPartition, paused: boolean): void {
    if (paused) this.#paused.set(`${topic} ${partition}`, { topic, partition });
    else this.#paused.delete(`${topic} ${partition}`);
    this.#consumer?.[paused ? "pause" : "resume"]([{ topic, partitions: [partition] }]);
  }

  async #keep(first: Promise<unknown>): Promise<void> {
    const { group, logger } = this.#options;
    let reason = await first;
    for (let failures = 1; ; failures++) {
      await this.#leave();
      if (failures === 1 && !this.#stop.signal.aborted) {
        logger.warn({ group, error: describeError(reason) }, "Out of the group; joining again");
      }
      await pause(outageDelay(failures), this.#stop.signal);
      if (this.#stop.signal.aborted) return;
      try {
        const { lost } = await this.#join();
        failures = 0;
        reason = await lost;
      } catch (error) {
        reason = error;
      }
    }
  }

  async #join(): Promise<{ lost: Promise<unknown> }> {
    const { group, topics, sessionTimeoutMs } = this.#options;
    const consumer = this.#kafka.consumer({
      groupId: group,
      sessionTimeout: sessionTimeoutMs,
      heartbeatInterval: Math.min(1_000, sessionTimeoutMs / 3),
      maxWaitTimeInMs: 250,
      allowAutoTopicCreation: false,
      retry: { retries: 8, restartOnFailure: () => Promise.resolve(false) },
    });
    let crash: Error | undefined;
    const lost = new Promise((resolve) => (this.#lost = resolve));
    const lose = this.#lost;
    consumer.on(consumer.events.CRASH, ({ payload }) => lose((crash = payload.error)));
    consumer.on(consumer.events.STOP, () => {
      if (this.#consumer === consumer) this.#consumer = undefined;
    });
    // A batch of only transaction markers and aborted records is not given to `eachBatch`.
    consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload }) => {
      if (payload.batchSize === 0) this.#options.onBatch(batchOf(payload, [], payload.firstOffset, payload.lastOffset));
    });
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      this.#consumer = consumer;
      for (const partition of this.#paused.values()) this.setPaused(partition, true);
      this.#options.onAssigned(
        Object.entries(payload.memberAssignment).flatMap(([topic, partitions]) =>
          partitions.map((partition) => ({ topic, partition })),
        ),
      );
    });

    try {
      await consumer.connect();
      await consumer.subscribe({ topics, fromBeginning: true });
      await consumer.run({
        autoCommit: false,
        eachBatch: ({ batch }) =>
          Promise.resolve(
            this.#options.onBatch(
              batchOf(batch, batch.messages as FetchedRecord[], batch.firstOffset(), batch.lastOffset()),
            ),
          ),
      });
      if (crash) throw crash;
    } catch (error) {
      await consumer.disconnect();
      throw error;
    }
    return { lost };
  }

  async #leave(): Promise<void> {
    const consumer = this.#consumer;
    this.#consumer = undefined;
    await consumer?.disconnect().catch(() => undefined);
  }
}
