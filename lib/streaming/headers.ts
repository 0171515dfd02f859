import avsc from "avsc";

export const EVENT_ID_HEADER = "lacre-event-id";

/** Dead letters can be filtered by it. */
export const TENANT_HEADER = "lacre-tenant";

/** Headers as Kafka carries them: bytes, and a name may repeat. */
export type RawHeaders = Record<string, Buffer | Buffer[] | null | undefined>;

const stored = avsc.Type.forSchema({
  type: "array",
  items: {
    type: "record",
    name: "Header",
    fields: [
      { name: "name", type: "string" },
      { name: "value", type: "bytes" },
    ],
  },
});

/** kafkajs cannot send a null header, and reads one named like `constructor` together with Object's own member. */
const isValue = (value: unknown): value is string | Buffer => typeof value === "string" || Buffer.isBuffer(value);

/** Headers as one value for the database. */
export function packHeaders(headers: Record<string, string | RawHeaders[string]>): Buffer {
  const list: { name: string; value: Buffer }[] = [];
  for (const [name, values] of Object.entries(headers)) {
    for (const value of Array.isArray(values) ? values : [values]) {
      if (isValue(value)) list.push({ name, value: Buffer.from(value) });
    }
  }
  return stored.toBuffer(list);
}

/** A prototype with no members for a header's name to meet. An object with none at all is a slow dictionary. */
const BARE = Object.create(null) as object;

export function unpackHeaders(packed: Uint8Array): Record<string, Buffer | Buffer[]> {
  const headers = Object.create(BARE) as Record<string, Buffer | Buffer[]>;
  for (const { name, value } of stored.fromBuffer(asBuffer(packed)) as { name: string; value: Buffer }[]) {
    const earlier = headers[name];
    headers[name] = earlier ? [earlier, value].flat() : value;
  }
  return headers;
}

/** Of a name that repeats, the last value counts. */
export const lastValue = (values: RawHeaders[string]): Buffer | undefined =>
  (Array.isArray(values) ? values.at(-1) : values) ?? undefined;

export function headersAsText(headers: RawHeaders): Record<string, string> {
  const text: Record<string, string> = {};
  for (const name in headers) {
    const value = lastValue(headers[name]);
    if (value) text[name] = value.toString();
  }
  return text;
}

/** The size of a record. */
export function bytesOf({
  key,
  value,
  headers,
}: {
  key: Buffer | null;
  value: Buffer | null;
  headers?: RawHeaders;
}): number {
  let bytes = (key?.length ?? 0) + (value?.length ?? 0);
  for (const name in headers) {
    const values = headers[name];
    if (!Array.isArray(values)) bytes += name.length + (values?.length ?? 0);
    else for (const each of values) bytes += name.length + (each?.length ?? 0);
  }
  return bytes;
}

/** `pg` reads bytea as a Buffer and Prisma as a plain Uint8Array. */
export function asBuffer(bytes: Uint8Array): Buffer;
export function asBuffer(bytes: Uint8Array | null): Buffer | null;
export function asBuffer(bytes: Uint8Array | null): Buffer | null {
  return bytes === null || Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
