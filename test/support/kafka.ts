import { expect } from "vitest";
import { createKafka } from "../../lib/streaming/kafka/client.js";
import { env, unique } from "./stack.js";

export const kafka = createKafka({ brokers: env.LACRE_KAFKA_BROKERS.split(",") });

/** Reads a topic from its start with a plain consumer, until `count` records have matched. */
export async function readTopic(topic, matches = () => true, count = 1) {
  const consumer = kafka.consumer({ groupId: unique("reader"), maxWaitTimeInMs: 100 });
  const found = [];
  await consumer.subscribe({ topics: [topic], fromBeginning: true });
  await consumer.run({
    eachMessage: async ({ message, partition }) => void (matches(message) && found.push({ ...message, partition })),
  });
  try {
    await expect.poll(() => found.length).toBeGreaterThanOrEqual(count);
    return found;
  } finally {
    await consumer.disconnect();
  }
}
