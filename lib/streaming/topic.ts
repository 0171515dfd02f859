import { randomUUID } from "node:crypto";
import { autoCodec } from "./codecs/auto.js";
import { avroCodec } from "./codecs/avro.js";
import { avroType } from "./codecs/avro-type.js";
import { bytesCodec, type Codec, type Encoding, jsonCodec } from "./codecs/codec.js";
import type { Compatibility, Registry } from "./codecs/registry.js";
import type { ConsumeOptions } from "./consumer/options.js";
import type { Running } from "./core.js";
import { EVENT_ID_HEADER, packHeaders } from "./headers.js";
import type { TopicLayout } from "./kafka/admin.js";
import { type OutboxRow, sizeOf } from "./outbox/outbox.js";

export interface TopicOptions extends TopicLayout {
  /** Default "avro". With "auto", a value is `{avro}` where the registry can read it, and its bytes elsewhere. */
  format?: Encoding["format"];
  /** An Avro schema, parsed or as JSON text. Without one, an Avro topic can only be read, each value as it was written. */
  schema?: object | string;
  /** The level that a new subject gets. Default "BACKWARD". */
  compatibility?: Compatibility;
}

export interface Event<Value> {
  /** Events of one key are handled in the order that they were committed. */
  key: string;
  /** Null is a tombstone. */
  value: Value | null;
  headers?: Record<string, string | undefined>;
}

export interface Topic<Value, Tx> {
  readonly name: string;
  readonly codec: Codec<Value>;
  /** Adds events to the outbox in the caller's transaction. They are sent if, and only if, it commits. */
  publish(tx: Tx, events: Event<Value> | Event<Value>[]): Promise<void>;
  /** Resolves once running. A new group starts at the beginning. */
  consume(options: ConsumeOptions<Value, Tx>): Promise<Running>;
}

export async function codecFor<Value>(
  options: TopicOptions,
  registry: Registry | undefined,
  provision: boolean,
): Promise<Codec<Value>> {
  const { name, format = "avro", compatibility = "BACKWARD" } = options;
  if (format === "json") return jsonCodec as Codec<Value>;
  if (format === "bytes") return bytesCodec as Codec<Value>;
  if (format === "auto") return autoCodec(registry) as Codec<Value>;
  if (format !== "avro") throw new TypeError('format must be "avro", "json", "bytes" or "auto".');
  if (!registry) throw new Error(`${name} is an Avro topic, so connect needs a registryUrl.`);
  if (!options.schema) return avroCodec(registry);

  const schema: unknown = typeof options.schema === "string" ? JSON.parse(options.schema) : options.schema;
  // Names what is wrong with a schema more plainly than a registry does.
  avroType(schema);
  const subject = `${name}-value`;
  const id = await (provision ? registry.register(subject, schema, compatibility) : registry.idOf(subject, schema));
  if (id === undefined) {
    throw new Error(`The registry does not have this version of ${subject}. Register it: lacre schemas publish`);
  }
  return avroCodec(registry, schema, id);
}

export function outboxRowOf<Value>(
  { key, value, headers }: Event<Value>,
  codec: Codec<Value>,
  maxBytes: number,
): OutboxRow {
  if (typeof key !== "string") throw new TypeError("An event's key must be a string.");
  if (value === undefined) throw new TypeError("An event needs a value, or null for a tombstone.");
  const row = {
    key: Buffer.from(key),
    value: value === null ? null : codec.encode(value),
    headers: packHeaders({ ...headers, [EVENT_ID_HEADER]: randomUUID() }),
  };
  // Once committed, an event that the broker refuses would hold up its topic for ever.
  if (sizeOf(row) > maxBytes) {
    throw new RangeError(
      `The event is too large: ${sizeOf(row)} bytes, over the limit of ${maxBytes}. Store the data and publish a reference.`,
    );
  }
  return row;
}
