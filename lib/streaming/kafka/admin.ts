import { setTimeout } from "node:timers/promises";
import type kafkajs from "kafkajs";
import type { Kafka } from "./client.js";

export interface TopicLayout {
  name: string;
  /** Default: the broker's. */
  partitions?: number;
  /** Default: the broker's. */
  replicationFactor?: number;
}

async function withAdmin<Value>(kafka: Kafka, work: (admin: kafkajs.Admin) => Promise<Value>): Promise<Value> {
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
    for (const { name, partitions = -1, replicationFactor = -1 } of topics) {
      if (existing.has(name)) continue;
      // Waiting for leaders fails on KRaft brokers, which may not list a topic the moment after creating it.
      await admin.createTopics({
        topics: [{ topic: name, numPartitions: partitions, replicationFactor }],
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
