import { setTimeout } from "node:timers/promises";
import { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import type kafkajs from "kafkajs";
import { type Comparison, filledTopic, inTurns, meter, type Orders, unique, type World } from "./world.js";

type Work = () => Promise<unknown> | undefined;

const nothing: Work = () => undefined;
const waitALittle: Work = () => setTimeout(Math.random() * 5);

export async function plainConsumer(world: World, topic: Orders, handle: () => unknown): Promise<kafkajs.Consumer> {
  const registry = new SchemaRegistry({ host: world.registryUrl });
  const consumer = world.kafka.consumer({ groupId: unique(), maxWaitTimeInMs: 250 });
  await consumer.subscribe({ topics: [topic.name], fromBeginning: true });
  await consumer.run({
    async eachMessage({ message }) {
      await registry.decode(message.value as Buffer);
      await handle();
    },
  });
  return consumer;
}

async function plainRate(world: World, topic: Orders, count: number, work: Work): Promise<number> {
  const { tick, rate } = meter(count);
  const consumer = await plainConsumer(world, topic, () => work()?.then(tick) ?? tick());
  return rate.finally(() => consumer.disconnect());
}

/** Of the healthy keys. With `failing`, one key in a hundred is not. */
async function ourRate(topic: Orders, count: number, work: Work, failing = false): Promise<number> {
  const { tick, rate } = meter(failing ? 0.99 * count : count);
  const group = await topic.consume({
    group: unique(),
    handler({ value }) {
      if (failing && value.id % 100 === 0) throw new Error("This key always fails");
      return work()?.then(tick) ?? tick();
    },
  });
  return rate.finally(() => group.stop());
}

export const idleHandler: Comparison = {
  work: "Handler that does nothing, Avro decoded",
  beside: "kafkajs eachMessage with the registry client",
  unit: "/s",
  target: { atLeast: 0.8 },
  async measure(world) {
    const topic = await filledTopic(world, 300_000);
    return inTurns(
      () => ourRate(topic, 300_000, nothing),
      () => plainRate(world, topic, 300_000, nothing),
    );
  },
};

export const waitingHandler: Comparison = {
  work: "Handler that waits 0 to 5 ms, one partition, 1,000 keys",
  beside: "the same",
  unit: "/s",
  target: { atLeast: 30 },
  async measure(world) {
    const topic = await filledTopic(world, 50_000);
    return inTurns(
      () => ourRate(topic, 50_000, waitALittle),
      () => plainRate(world, topic, 500, waitALittle),
    );
  },
};

const withFailures = (handler: string, work: Work, count: number): Comparison => ({
  work: `Healthy keys while 1% of keys always fail, handler that ${handler}`,
  beside: "itself with no failures",
  unit: "/s",
  target: { atLeast: 0.8 },
  async measure(world) {
    const topic = await filledTopic(world, count);
    return inTurns(
      () => ourRate(topic, count, work, true),
      () => ourRate(topic, count, work),
    );
  },
});

export const failingKeys = withFailures("waits", waitALittle, 50_000);
export const failingKeysIdle = withFailures("does nothing", nothing, 300_000);
