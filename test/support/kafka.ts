import kafkajs from "kafkajs";
import { expect } from "vitest";
import { createTopics, logSpans } from "../../lib/streaming/kafka/admin.js";
import { createKafka } from "../../lib/streaming/kafka/client.js";
import { scan } from "../../lib/streaming/kafka/scan.js";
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

/** Writes as another team's producer would, with no event id. */
export async function produce(topic, messages, options = {}) {
  const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  await producer.connect();
  await producer.send({ topic, messages, ...options }).finally(() => producer.disconnect());
}

export async function newTopic(prefix, layout = {}) {
  const name = unique(prefix);
  await createTopics(kafka, [{ name, partitions: 1, ...layout }]);
  return name;
}

/** Every committed record that a topic holds now. */
export async function recordsOf(topic) {
  const records = [];
  for await (const record of scan(kafka, await logSpans(kafka, [topic]))) records.push(record);
  return records;
}
