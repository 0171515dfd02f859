import { readFile } from "node:fs/promises";
import { connect, prismaDatabase, type Streaming, type Topic, type TopicOptions } from "../lib/streaming/index.js";
import { catalogue, eventKey, type Events, TENANT_HEADER } from "../schemas/catalogue.js";
import type { Database, Tx } from "./database.js";
import type { Log } from "./log.js";
import { required, type Settings } from "./settings.js";

export type Topics = { [Name in keyof Events]: Topic<Events[Name], Tx> };

export const kafkaSettings = (settings: Settings): { brokers: string[]; registryUrl: string } => ({
  brokers: required(settings, "LACRE_KAFKA_BROKERS"),
  registryUrl: required(settings, "LACRE_REGISTRY_URL"),
});

/** Services create no topic or schema: `lacre migrate` does. */
export const openStreaming = (settings: Settings, { prisma, pool }: Database, logger: Log): Promise<Streaming<Tx>> =>
  connect<Tx>({ ...kafkaSettings(settings), database: prismaDatabase<Tx>(prisma, { pool }), provision: false, logger });

export async function topicOptions(name: keyof Events): Promise<TopicOptions> {
  const { schema, ...layout } = catalogue[name];
  return { ...layout, schema: await readFile(schema, "utf8"), compatibility: "FULL_TRANSITIVE" };
}

export async function openTopics(streaming: Streaming<Tx>): Promise<Topics> {
  const names = Object.keys(catalogue) as (keyof Events)[];
  const entries = await Promise.all(names.map(async (name) => [name, await streaming.topic(await topicOptions(name))]));
  return Object.fromEntries(entries) as Topics;
}

/** Publishes an event about one operation or document, keyed and labelled with its tenant. */
export function publish<Value>(
  tx: Tx,
  topic: Topic<Value, Tx>,
  tenantId: string,
  id: string,
  value: Value,
): Promise<void> {
  return topic.publish(tx, { key: eventKey(tenantId, id), value, headers: { [TENANT_HEADER]: tenantId } });
}
