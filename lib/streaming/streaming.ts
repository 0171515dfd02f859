import type { Codec } from "./codecs/codec.js";
import { Registry } from "./codecs/registry.js";
import { GroupMember } from "./consumer/group.js";
import { type ConsumeOptions, withDefaults } from "./consumer/options.js";
import type { Core, Running } from "./core.js";
import type { Database } from "./database/database.js";
import { applyMigrations } from "./database/migrate.js";
import { deadLetterTopic } from "./dead-letters/copy.js";
import { DeadLetters } from "./dead-letters/dead-letters.js";
import { ForeignDeadLetters, type ForeignOptions } from "./foreign/topic.js";
import { Groups } from "./groups.js";
import { batchLimit, createTopics, missingTopics } from "./kafka/admin.js";
import { createKafka, type KafkaOptions } from "./kafka/client.js";
import { consoleLogger, type Logger } from "./logger.js";
import { eventLimit, Outbox } from "./outbox/outbox.js";
import { Relay } from "./outbox/relay.js";
import { codecFor, outboxRowOf, type Topic, type TopicOptions } from "./topic.js";

export interface ConnectOptions<Tx> extends KafkaOptions {
  database: Database<Tx>;
  /** Needed for Avro topics only. Credentials go in the URL. */
  registryUrl?: string;
  /** With false, no topic or schema is created: they must exist. Default true. */
  provision?: boolean;
  /** Default: warnings and errors go to the console. */
  logger?: Logger;
}

/** Nothing is contacted until it is needed, so a service that only publishes starts while Kafka is down. */
export function connect<Tx>(options: ConnectOptions<Tx>): Promise<Streaming<Tx>> {
  return Promise.resolve().then(() => new Streaming(options));
}

export class Streaming<Tx> {
  readonly deadLetters: DeadLetters<Tx>;
  readonly groups: Groups<Tx>;
  readonly #core: Core<Tx>;
  readonly #registry: Registry | undefined;
  readonly #provision: boolean;
  readonly #running = new Set<Running>();

  constructor({ database, registryUrl, provision = true, logger = consoleLogger, ...kafka }: ConnectOptions<Tx>) {
    this.#core = { database, logger, kafka: createKafka(kafka), outbox: new Outbox(database) };
    this.#registry = registryUrl ? new Registry(registryUrl) : undefined;
    this.#provision = provision;
    this.deadLetters = new DeadLetters(database, this.#registry);
    this.groups = new Groups(database, this.#core.kafka, logger);
  }

  /** Another framework's dead-letter topic. */
  foreignDeadLetters(topic: string, options?: ForeignOptions): ForeignDeadLetters {
    return new ForeignDeadLetters(this.#core.kafka, topic, options, this.#registry);
  }

  /** Creates or updates the library's tables, in the schema `lacre_streaming`. Safe to repeat and to run twice at once. */
  async migrate(): Promise<void> {
    await applyMigrations(this.#core.database, "lacre_streaming", new URL("./migrations/", import.meta.url));
  }

  async topic<Value = unknown>(options: TopicOptions): Promise<Topic<Value, Tx>> {
    const { name } = options;
    if (!/^[\w.-]{1,249}$/.test(name ?? "")) {
      throw new TypeError("A topic's name must be up to 249 letters, digits, dots, dashes and underscores.");
    }
    const codec = await codecFor<Value>(options, this.#registry, this.#provision);
    if (this.#provision) await createTopics(this.#core.kafka, [options]);
    const maxBytes = eventLimit(this.#provision ? await batchLimit(this.#core.kafka, name) : undefined);
    const topic: Topic<Value, Tx> = {
      name,
      codec,
      publish: async (tx, events) => {
        if (!tx) throw new TypeError("publish needs the transaction that the events belong to.");
        const rows = (Array.isArray(events) ? events : [events]).map((event) => outboxRowOf(event, codec, maxBytes));
        await this.#core.outbox.add(tx, name, rows);
      },
      consume: (consumeOptions) => this.consume({ ...consumeOptions, topics: [topic] }),
    };
    return topic;
  }

  /** Sends the outbox, or only these topics of it, to Kafka. Resolves once running, and is safe in many processes. */
  relay({ topics }: { topics?: string[] } = {}): Promise<Running> {
    return this.#start(new Relay(this.#core, topics));
  }

  /** One group over several topics. `message.topic` tells them apart. */
  async consume<Value>(
    options: ConsumeOptions<Value, Tx> & { topics: Pick<Topic<Value, Tx>, "name" | "codec">[] },
  ): Promise<Running> {
    const codecs = new Map<string, Codec<unknown>>(options.topics.map(({ name, codec }) => [name, codec]));
    const settings = withDefaults(options as ConsumeOptions<unknown, Tx>, codecs);
    const { kafka, database } = this.#core;
    const deadLetterTopics = [...codecs.keys()].map((name) => deadLetterTopic(name, settings.group));
    if (this.#provision) {
      await createTopics(
        kafka,
        deadLetterTopics.map((name) => ({ name })),
      );
    } else {
      const missing = await missingTopics(kafka, [...codecs.keys(), ...deadLetterTopics]);
      if (missing.length > 0) throw new Error(`Kafka does not have ${missing.join(" or ")}. Create it first.`);
    }
    for (const [topic, { encoding }] of codecs) {
      await database.query(
        `INSERT INTO lacre_streaming.subscriptions (group_name, topic, encoding) VALUES ($1, $2, $3::text::jsonb)
         ON CONFLICT (group_name, topic) DO UPDATE SET encoding = excluded.encoding`,
        [settings.group, topic, JSON.stringify(encoding)],
      );
    }
    return this.#start(new GroupMember(this.#core, settings));
  }

  /** Finishes what is in flight and stops everything. The database stays open: it is the caller's. */
  async close(): Promise<void> {
    const stopAll = (which: Running[]): Promise<unknown> => Promise.all(which.map((running) => running.stop()));
    await stopAll([...this.#running].filter((running) => !(running instanceof Relay)));
    await this.#core.outbox.close();
    await stopAll([...this.#running]);
    this.#running.clear();
  }

  async #start(part: Running & { start(): Promise<void> }): Promise<Running> {
    await part.start();
    this.#running.add(part);
    return { stop: () => part.stop().then(() => void this.#running.delete(part)) };
  }
}
