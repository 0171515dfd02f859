import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { setTimeout } from "node:timers/promises";
import kafkajs from "kafkajs";
import { EVENT_ID_HEADER } from "../../lib/streaming/headers.js";
import { BATCH_ROWS } from "../../lib/streaming/outbox/relay.js";
import { median, timed } from "../stack.js";
import { plainConsumer } from "./handling.js";
import { type Comparison, eventOf, fillOutbox, inTurns, newTopic, settle, unique, untilNoRows } from "./world.js";

const ROWS = 200_000;
const PRODUCER = { createPartitioner: kafkajs.Partitioners.DefaultPartitioner };

export const drain: Comparison = {
  work: "Draining a 200,000-row outbox",
  beside: "kafkajs sending the same batches from memory",
  unit: "/s",
  target: { atLeast: 0.8 },
  async measure(world) {
    const topic = await newTopic(world, 4);
    async function ours(): Promise<number> {
      await fillOutbox(world, topic, ROWS);
      await settle(world);
      const last = await world.pool.query<{ id: string }>("SELECT max(id) AS id FROM lacre_streaming.outbox");
      const seconds = await timed(async () => {
        const relay = await world.streaming.relay();
        await untilNoRows(
          world,
          `SELECT FROM lacre_streaming.outbox WHERE (topic, id) = ('${topic.name}', ${last.rows[0]?.id})`,
        );
        await relay.stop();
      });
      await settle(world);
      return ROWS / seconds;
    }
    async function theirs(): Promise<number> {
      const records = Array.from({ length: ROWS }, (_, id) => {
        const { key, value } = eventOf(id);
        const headers = { [EVENT_ID_HEADER]: Buffer.from(randomUUID()) };
        return { key: Buffer.from(key), value: topic.codec.encode(value), headers };
      });
      const producer = world.kafka.producer(PRODUCER);
      await producer.connect();
      const seconds = await timed(async () => {
        for (let first = 0; first < ROWS; first += BATCH_ROWS) {
          await producer.send({ topic: topic.name, messages: records.slice(first, first + BATCH_ROWS), acks: -1 });
        }
      });
      await producer.disconnect();
      return ROWS / seconds;
    }
    return inTurns(ours, theirs);
  },
};

export const latency: Comparison = {
  work: "Commit to handler, idle, median",
  beside: "kafkajs send to handler",
  unit: " ms",
  target: { atMost: 2 },
  async measure(world) {
    const [relayed, plain] = [await newTopic(world), await newTopic(world)];
    const arrivals = new EventEmitter();
    const arrive = (): boolean => arrivals.emit("arrived", performance.now());
    /** `send` resolves to the time to count from. */
    async function medianOf(send: () => Promise<number>): Promise<number> {
      const samples: number[] = [];
      while (samples.length < 100) {
        await setTimeout(10);
        const [[arrived], from] = await Promise.all([once(arrivals, "arrived") as Promise<[number]>, send()]);
        samples.push(arrived - from);
      }
      return median(samples);
    }

    await world.streaming.relay();
    await relayed.consume({ group: unique(), handler: arrive });
    const [consumer, producer] = [await plainConsumer(world, plain, arrive), world.kafka.producer(PRODUCER)];
    await producer.connect();
    const { key, value } = eventOf(1);
    async function commit(): Promise<number> {
      await world.database.transaction((tx) => relayed.publish(tx, { key, value }));
      return performance.now();
    }
    async function send(): Promise<number> {
      const from = performance.now();
      await producer.send({ topic: plain.name, messages: [{ key, value: plain.codec.encode(value) }], acks: -1 });
      return from;
    }
    const figures = await inTurns(
      () => medianOf(commit),
      () => medianOf(send),
    );
    await Promise.all([consumer.disconnect(), producer.disconnect()]);
    return figures;
  },
};
