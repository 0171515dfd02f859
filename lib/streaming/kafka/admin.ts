import { setTimeout } from "node:timers/promises";
import kafkajs from "kafkajs";
import type { Kafka } from "./client.js";
import type { TopicPartition } from "./membership.js";

export interface TopicLayout {
  name: string;
  /** Default: the broker's. */
  partitions?: number;
  /** Default: the broker's. */
  replicationFactor?: number;
  /** Kafka's own topic settings, such as `retention.ms`. */
  config?: Record<string, string>;
}

export async function withAdmin<Value>(kafka: Kafka, work: (admin: kafkajs.Admin) => Promise<Value>): Promise<Value> {
  const admin = kafka.admin();
  try {
    await admin.connect();
    return await work(admin);
  } finally {
    await admin.disconnect();
  }
}

/** Creates the topics that do not exist, and changes none that do. */
export function createTopics(kafka: Kafka, topics: TopicLayout[]): Promise<void> {
  return withAdmin(kafka, async (admin) => {
    const existing = new Set(await admin.listTopics());
    for (const { name, partitions = -1, replicationFactor = -1, config = {} } of topics) {
      if (existing.has(name)) continue;
      const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }));
      // Waiting for leaders fails on KRaft brokers, which may not list a topic the moment after creating it.
      await admin.createTopics({
        topics: [{ topic: name, numPartitions: partitions, replicationFactor, configEntries }],
        waitForLeaders: false,
      });
      await untilListed(admin, name);
    }
  });
}

async function untilListed(admin: kafkajs.Admin, topic: string): Promise<void> {
  for (let tries = 0; tries < 200 && !(await admin.listTopics()).includes(topic); tries++) await setTimeout(25);
}

export async function missingTopics(kafka: Kafka, names: string[]): Promise<string[]> {
  const existing = await withAdmin(kafka, (admin) => admin.listTopics());
  return names.filter((name) => !existing.includes(name));
}

/** A topic's `max.message.bytes`, or undefined if the broker will not say. */
export function batchLimit(kafka: Kafka, name: string): Promise<number | undefined> {
  const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name, configNames: ["max.message.bytes"] }];
  return withAdmin(kafka, (admin) =>
    admin.describeConfigs({ includeSynonyms: false, resources }).then(
      (reply) => Number(reply.resources[0]?.configEntries[0]?.configValue) || undefined,
      () => undefined,
    ),
  );
}

/** The offsets that a partition holds: from `start` up to but not `end`. */
export type LogSpan = TopicPartition & { start: number; end: number };

export async function spansOf(admin: kafkajs.Admin, topic: string): Promise<LogSpan[]> {
  const offsets = await admin.fetchTopicOffsets(topic);
  return offsets
    .map(({ partition, low, high }) => ({ topic, partition, start: Number(low), end: Number(high) }))
    .toSorted((a, b) => a.partition - b.partition);
}

export const logSpans = (kafka: Kafka, topics: string[]): Promise<LogSpan[]> =>
  withAdmin(kafka, async (admin) => (await Promise.all(topics.map((topic) => spansOf(admin, topic)))).flat());
