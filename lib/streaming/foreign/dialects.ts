import { lastValue, packHeaders, type RawHeaders, unpackHeaders } from "../headers.js";

/** What a framework's headers say of a record that it dead-lettered. */
export interface Obituary {
  topic: string | null;
  partition: number | null;
  offset: number | null;
  group: string | null;
  error: string;
}

const FRAMEWORK_HEADER = /^(kafka_dlt-|kafka_original-|kafka_exception-|retry_topic-|__connect\.errors\.)/;

/** Spring adds these again at each retry topic, so the first is the origin's. */
const firstValue = (values: RawHeaders[string]): Buffer | undefined =>
  (Array.isArray(values) ? values[0] : values) ?? undefined;

const textOf = (value: Buffer | undefined): string | null => value?.toString().trim() || null;

const errorOf = (type: string | null, message: string | null): string =>
  [type, message].filter(Boolean).join(": ") || "The headers give no error.";

/** Its dead-letter topics use the prefix `kafka_dlt-`, and its retry topics `kafka_`. Numbers are big-endian binary. */
function spring(headers: RawHeaders): Obituary | undefined {
  const prefix = ["kafka_", "kafka_dlt-"].find((each) => headers[`${each}original-topic`]);
  if (!prefix) return undefined;
  const [partition, offset] = ["partition", "offset"].map((name) => firstValue(headers[`${prefix}original-${name}`]));
  const exception = (name: string): string | null =>
    textOf(lastValue(headers[`kafka_dlt-exception-${name}`] ?? headers[`kafka_exception-${name}`]));
  return {
    topic: textOf(firstValue(headers[`${prefix}original-topic`])),
    partition: partition?.length === 4 ? partition.readInt32BE() : null,
    offset: offset?.length === 8 ? Number(offset.readBigInt64BE()) : null,
    group: textOf(firstValue(headers["kafka_dlt-original-consumer-group"])),
    error: errorOf(exception("cause-fqcn") ?? exception("fqcn"), exception("message")),
  };
}

/** Everything is text. A sink connector's group is named after it. */
function kafkaConnect(headers: RawHeaders): Obituary {
  const text = (name: string): string | null => textOf(lastValue(headers[`__connect.errors.${name}`]));
  const number = (name: string): number | null => (/^\d+$/.test(text(name) ?? "") ? Number(text(name)) : null);
  const connector = text("connector.name");
  return {
    topic: text("topic"),
    partition: number("partition"),
    offset: number("offset"),
    group: connector && `connect-${connector}`,
    error: errorOf(text("exception.class.name"), text("exception.message")),
  };
}

export function obituaryOf(headers: RawHeaders, originHeader?: string): Obituary {
  const obituary = spring(headers) ?? kafkaConnect(headers);
  if (originHeader === undefined) return obituary;
  const topic = textOf(lastValue(headers[originHeader]));
  return topic === obituary.topic ? obituary : { ...obituary, topic, partition: null, offset: null };
}

/** The record's headers without those of its death, which would otherwise grow with every redrive. */
export function ownHeaders(headers: RawHeaders, originHeader?: string): Record<string, Buffer | Buffer[]> {
  const own = Object.entries(headers).filter(([name]) => !FRAMEWORK_HEADER.test(name) && name !== originHeader);
  return unpackHeaders(packHeaders(Object.fromEntries(own)));
}

const BINARY = /^kafka_(dlt-)?original-(partition|offset|timestamp)$|^retry_topic-/;

/** Headers for a person to read. */
export function readableHeaders(headers: RawHeaders): Record<string, string> {
  const readable = Object.entries(unpackHeaders(packHeaders(headers))).map(([name, values]): [string, string] => {
    const value = lastValue(values) ?? Buffer.alloc(0);
    return [name, BINARY.test(name) ? BigInt(`0x0${value.toString("hex")}`).toString() : value.toString()];
  });
  return Object.fromEntries(readable);
}
