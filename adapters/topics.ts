import { Registry } from "../lib/streaming/codecs/registry.js";
import { DeadLetters } from "../lib/streaming/dead-letters/dead-letters.js";
import {
  connect,
  type KafkaOptions,
  prismaDatabase,
  type Streaming,
  TENANT_HEADER,
  type Topic,
} from "../lib/streaming/index.js";
import { catalogue, type Events } from "../schemas/events.js";
import { eventKey } from "../schemas/keys.js";
import type { Database, Tx } from "./database.js";
import { kafkaSettings } from "./kafka.js";
import type { Log } from "./log.js";
import { required, type Settings } from "./settings.js";

export type Topics = { [Name in keyof Events]: Topic<Events[Name], Tx> };

export const streamingSettings = (settings: Settings): KafkaOptions & { registryUrl: string } => ({
  ...kafkaSettings(settings),
  registryUrl: required(settings, "LACRE_REGISTRY_URL"),
});

/** Services create no topic or schema: `lacre migrate` does. */
export const openStreaming = (settings: Settings, { prisma, pool }: Database, logger: Log): Promise<Streaming<Tx>> =>
  connect<Tx>({
    ...streamingSettings(settings),
    database: prismaDatabase<Tx>(prisma, { pool }),
    provision: false,
    logger,
  });

/** Needs no broker. */
export const openDeadLetters = ({ LACRE_REGISTRY_URL }: Settings, { prisma }: Database): DeadLetters<Tx> =>
  new DeadLetters(prismaDatabase<Tx>(prisma), LACRE_REGISTRY_URL ? new Registry(LACRE_REGISTRY_URL) : undefined);

export async function openTopics(streaming: Streaming<Tx>): Promise<Topics> {
  const names = Object.keys(catalogue) as (keyof Events)[];
  const entries = await Promise.all(names.map(async (name) => [name, await streaming.topic(catalogue[name])]));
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
