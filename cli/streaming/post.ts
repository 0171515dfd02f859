import { isUtf8 } from "node:buffer";
import { stringify } from "lossless-json";
import { toJson } from "../../lib/streaming/codecs/avro-json.js";
import { type Message, type Outcome, postpone, reject, unavailable } from "../../lib/streaming/index.js";
import { type Answer, Endpoint, NoConnection } from "./endpoint.js";

type Format = "auto" | "avro" | "bytes";

/** A `Retry-After` that is missing, unreadable or past counts as this, so that a key never spins. */
const LEAST_DELAY_MS = 1_000;
const LONGEST_DELAY_MS = 365 * 86_400_000;

/** Servers refuse requests whose headers pass about 8 kB in all. */
const FORWARDED_HEADER_BYTES = 4_000;

/** A handler that hands each message to an HTTP endpoint, and takes its status for the outcome. */
export function postTo(
  url: URL,
  format: Format,
  authorization: string | undefined,
): (message: Message<unknown, unknown>) => Promise<Outcome | undefined> {
  const endpoint = new Endpoint(url);
  return async (message) => {
    const { body, headers } = contentOf(message.value, format);
    const all = {
      ...forwarded(message.headers),
      ...about(message),
      ...headers,
      ...(authorization && { authorization }),
    };
    try {
      return outcomeOf(await endpoint.post(body, all, message.signal), Date.now());
    } catch (error) {
      if (error instanceof NoConnection) return unavailable(error);
      throw error;
    }
  };
}

function outcomeOf({ status, retryAfter, text }: Answer, now: number): Outcome | undefined {
  if (status >= 200 && status < 300) return undefined;
  const said = text ? `HTTP ${status}: ${text}` : `HTTP ${status}`;
  if (status === 422) return reject(said);
  if (status === 503) return unavailable(said);
  if (status !== 429) throw new Error(said);
  const delay = /^\d+(\.\d+)?$/.test(retryAfter) ? 1_000 * Number(retryAfter) : Date.parse(retryAfter) - now;
  return postpone(new Date(now + (delay > 0 ? Math.min(delay, LONGEST_DELAY_MS) : LEAST_DELAY_MS)));
}

function contentOf(value: unknown, format: Format): { body: Buffer; headers: Record<string, string> } {
  if (value === null) return { body: Buffer.alloc(0), headers: { "Lacre-Tombstone": "true" } };
  if (format !== "avro" && Buffer.isBuffer(value)) {
    return {
      body: value,
      headers: { "Content-Type": isJson(value) ? "application/json" : "application/octet-stream" },
    };
  }
  const avro = format === "avro" ? value : (value as { avro: unknown }).avro;
  const json = stringify(toJson(avro, (long) => long)) ?? "null";
  return { body: Buffer.from(json), headers: { "Content-Type": "application/json" } };
}

/** Web frameworks bind a body to a model only when it is labelled as JSON. */
function isJson(bytes: Buffer): boolean {
  try {
    JSON.parse(bytes.toString());
    return isUtf8(bytes);
  } catch {
    return false;
  }
}

/** What `encodeURIComponent` gives for text, and lossless for a key that is not text. */
const percentEncoded = (bytes: Buffer): string =>
  bytes
    .toString("latin1")
    .replace(/[^\w.!~*'()-]/g, (byte) => `%${Buffer.from(byte, "latin1").toString("hex").toUpperCase()}`);

function about({
  id,
  keyBytes,
  topic,
  partition,
  offset,
  attempt,
  headers,
}: Message<unknown, unknown>): Record<string, string> {
  const { traceparent = "" } = headers;
  return {
    "Lacre-Event-Id": encodeURI(id),
    ...(keyBytes && { "Lacre-Key": percentEncoded(keyBytes) }),
    "Lacre-Topic": topic,
    "Lacre-Partition": String(partition),
    "Lacre-Offset": String(offset),
    "Lacre-Attempt": String(attempt),
    ...(/^[\da-f-]{55}$/.test(traceparent) && { traceparent }),
  };
}

/** Under a prefix, so that no producer can set the request's own headers. */
function forwarded(headers: Record<string, string>): Record<string, string> {
  const kept: Record<string, string> = {};
  let room = FORWARDED_HEADER_BYTES;
  for (const [name, value] of Object.entries(headers)) {
    if (!/^[\w.-]+$/.test(name) || value.length > room) continue;
    const [prefixed, encoded] = [`Lacre-Header-${name}`, encodeURIComponent(value)];
    if (prefixed.length + encoded.length > room) continue;
    room -= prefixed.length + encoded.length;
    kept[prefixed] = encoded;
  }
  return kept;
}
