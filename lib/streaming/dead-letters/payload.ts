import { isUtf8 } from "node:buffer";
import { parse } from "lossless-json";
import { autoCodec } from "../codecs/auto.js";
import { avroCodec, schemaIdIn, writeAvro } from "../codecs/avro.js";
import { fromJson, toJson } from "../codecs/avro-json.js";
import { avroType, widened } from "../codecs/avro-type.js";
import { type Encoding, jsonCodec } from "../codecs/codec.js";
import { Registry } from "../codecs/registry.js";
import { describeError } from "../logger.js";
import { MAX_EVENT_BYTES } from "../outbox/outbox.js";

export interface Payload {
  /** Decoded: Avro and JSON as JSON, other bytes as text if they are UTF-8. Null for a tombstone, or if undecodable. */
  payload: unknown;
  /** The bytes themselves. Null for a tombstone. */
  payloadBase64: string | null;
  /** Why `payload` is null although there are bytes. */
  undecodable?: string;
}

/** A corrected payload is not one that its group could read. */
export class InvalidPayload extends Error {}

const registryFor = ({ registryUrl }: Encoding, given: Registry | undefined): Registry | undefined =>
  given ?? (registryUrl ? new Registry(registryUrl) : undefined);

export async function readPayload(bytes: Buffer | null, encoding: Encoding, given?: Registry): Promise<Payload> {
  if (!bytes) return { payload: null, payloadBase64: null };
  const payloadBase64 = bytes.toString("base64");
  try {
    return { payload: await decode(bytes, encoding, registryFor(encoding, given)), payloadBase64 };
  } catch (error) {
    return { payload: null, payloadBase64, undecodable: describeError(error) };
  }
}

async function decode(bytes: Buffer, { format, schema, schemaId }: Encoding, registry?: Registry): Promise<unknown> {
  if (format === "json") return jsonCodec.decode(bytes);
  if (format === "avro" && registry) {
    // As it was written, because the reason that it is dead may be that the group's schema cannot read it.
    const codec = schemaIdIn(bytes) === schemaId ? avroCodec(registry, schema, schemaId) : avroCodec(registry);
    return toJson(await codec.decode(bytes), String);
  }
  const value = format === "auto" ? await autoCodec(registry).decode(bytes) : bytes;
  if (!Buffer.isBuffer(value)) return toJson(value.avro, String);
  if (isUtf8(value) && !value.includes(0)) return value.toString();
  throw new Error("The value is not text.");
}

/** The bytes to deliver for a correction, which for an Avro or JSON topic is JSON text. */
export async function writePayload(
  correction: Buffer,
  original: Buffer | null,
  encoding: Encoding,
  given?: Registry,
): Promise<Buffer> {
  if (correction.length > MAX_EVENT_BYTES) throw new InvalidPayload(`The payload is over ${MAX_EVENT_BYTES} bytes.`);
  const { format, schema, schemaId } = encoding;
  if (format === "bytes") return correction;
  if (format === "json") return Buffer.from(readJson(correction).text);

  const id = schemaId ?? (original ? schemaIdIn(original) : undefined);
  const registry = id === undefined ? undefined : registryFor(encoding, given);
  const type = schema === undefined ? await registry?.schema(id ?? 0) : avroType(schema);
  if (!type || id === undefined) {
    if (format === "auto") return correction;
    throw new InvalidPayload("Neither the group nor the message names a schema to check the payload against.");
  }
  const { json } = readJson(correction);
  try {
    return writeAvro(widened(type), id, fromJson(widened(type), json));
  } catch (cause) {
    throw new InvalidPayload(describeError(cause));
  }
}

function readJson(bytes: Buffer): { text: string; json: unknown } {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    const readNumber = (digits: string): unknown =>
      /^-?\d+$/.test(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);
    return { text, json: parse(text, null, readNumber) };
  } catch (error) {
    throw new InvalidPayload(`The payload is not JSON in UTF-8: ${describeError(error)}`);
  }
}
