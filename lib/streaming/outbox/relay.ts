import pLimit from "p-limit";
import { outageDelay, pause } from "../backoff.js";
import type { Core, Running } from "../core.js";
import { asBuffer, unpackHeaders } from "../headers.js";
import { isTooLarge, type OutgoingRecord, Producer } from "../kafka/producer.js";
import { describeError } from "../logger.js";
import { MAX_EVENT_BYTES } from "./outbox.js";

export const BATCH_ROWS = 2_000;
/** In one transaction, and so how many a failure can send again. */
const BATCHES_AT_ONCE = 4;
const POLL_MS = 250;
/** A batch costs about the same whatever it holds, so once events come several at a time it pays to let more gather. */
const LINGER_MS = 20;
/** How long a relay that froze in the middle of a batch keeps its topic from the others. */
const FROZEN_MS = 15_000;
/** Each topic being sent holds a database connection. */
const TOPICS_AT_ONCE = 3;

interface TakenRow {
  key: Uint8Array | null;
  value: Uint8Array | null;
  headers: Uint8Array;
}

interface Batch {
  records: OutgoingRecord[];
  /** More rows are likely. */
  large: boolean;
}

/**
 * Moves the outbox to Kafka, a transaction at a time: lock the topic, delete its oldest rows, send them, commit.
 * Any number of relays can run, and a topic that cannot be written holds up no other.
 */
export class Relay<Tx> implements Running {
  readonly #core: Core<Tx>;
  readonly #topics: string[] | undefined;
  readonly #producer: Producer;
  /** For topics that refused a batch for its size. */
  readonly #batchBytes = new Map<string, number>();
  readonly #stop = new AbortController();
  readonly #turn = pLimit(TOPICS_AT_ONCE);
  readonly #draining = new Map<string, Promise<void>>();
  readonly #woken = new Set<string>();
  #stopListening: (() => Promise<void>) | undefined;
  #polling: Promise<void> | undefined;

  constructor(core: Core<Tx>, topics?: string[]) {
    this.#core = core;
    this.#topics = topics;
    this.#producer = new Producer(core.kafka);
  }

  async start(): Promise<void> {
    const { database, outbox } = this.#core;
    await this.#poll();
    if (database.listen) this.#stopListening = database.listen("lacre_outbox", this.#wake);
    else outbox.on("committed", this.#wake);
    this.#polling = this.#keepPolling();
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    this.#core.outbox.off("committed", this.#wake);
    await Promise.all([this.#stopListening?.(), this.#polling, ...this.#draining.values()]);
    await this.#producer.close();
  }

  readonly #wake = (topic: string): void => {
    if (this.#stop.signal.aborted || this.#topics?.includes(topic) === false) return;
    this.#woken.add(topic);
    if (!this.#draining.has(topic)) this.#draining.set(topic, this.#drain(topic));
  };

  async #poll(): Promise<void> {
    const rows = await this.#core.database.query<{ topic: string }>("SELECT topic FROM lacre_streaming.outbox_topics");
    for (const { topic } of rows) this.#wake(topic);
  }

  async #keepPolling(): Promise<void> {
    let failing = false;
    while (await pause(POLL_MS, this.#stop.signal).then(() => !this.#stop.signal.aborted)) {
      try {
        await this.#poll();
        failing = false;
      } catch (error) {
        if (!failing) this.#core.logger.warn({ error: describeError(error) }, "The relay cannot read the outbox");
        failing = true;
      }
    }
  }

  async #drain(topic: string): Promise<void> {
    const { logger } = this.#core;
    let failures = 0;
    while (this.#woken.delete(topic) && !this.#stop.signal.aborted) {
      try {
        const { records, large } = await this.#turn(() => this.#sendBatches(topic, failures ? 1 : BATCHES_AT_ONCE));
        if (large) this.#woken.add(topic);
        else if (records.length > 1) await pause(LINGER_MS, this.#stop.signal);
        if (failures > 0) logger.info({ topic }, "The relay is sending again");
        failures = 0;
      } catch (error) {
        if (failures === 0) logger.warn({ topic, error: describeError(error) }, "The relay cannot send; events wait");
        if (isTooLarge(error)) this.#batchBytes.set(topic, Math.ceil(this.#bytesFor(topic) / 2));
        this.#woken.add(topic);
        await pause(outageDelay(++failures), this.#stop.signal);
      }
    }
    this.#draining.delete(topic);
  }

  #bytesFor(topic: string): number {
    return this.#batchBytes.get(topic) ?? MAX_EVENT_BYTES;
  }

  /** Resolves to the last batch. While Kafka is given one, the database reads the next. */
  #sendBatches(topic: string, most: number): Promise<Batch> {
    return this.#core.database.transaction(async (tx) => {
      let batch = await this.#take(topic, tx);
      for (let taken = 1; batch.large && taken < most && !this.#stop.signal.aborted; taken++) {
        const both = [this.#take(topic, tx), this.#producer.send(topic, batch.records)] as const;
        // Whichever fails, the other must end before the topic is tried again.
        await Promise.allSettled(both);
        [batch] = await Promise.all(both);
      }
      if (batch.records.length > 0) await this.#producer.send(topic, batch.records);
      return batch;
    });
  }

  async #take(topic: string, tx: Tx): Promise<Batch> {
    const rows = await this.#core.database.query<TakenRow>(
      "SELECT * FROM lacre_streaming.take_outbox($1, $2::int, $3::int, $4::int)",
      [topic, BATCH_ROWS, this.#bytesFor(topic), FROZEN_MS],
      tx,
    );
    let bytes = 0;
    const records = rows.map(({ key, value, headers }) => {
      bytes += (key?.length ?? 0) + (value?.length ?? 0) + headers.length;
      return { key: asBuffer(key), value: asBuffer(value), headers: unpackHeaders(headers) };
    });
    return { records, large: rows.length === BATCH_ROWS || bytes > this.#bytesFor(topic) / 10 };
  }
}
