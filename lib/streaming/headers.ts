import avsc from "avsc";

export const EVENT_ID_HEADER = "lacre-event-id";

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

/** Headers as one value for the database. A null header is left out, because kafkajs cannot send one. */
export function packHeaders(headers: Record<string, string | RawHeaders[string]>): Buffer {
  const list: { name: string; value: Buffer }[] = [];
  for (const [name, values] of Object.entries(headers)) {
    for (const value of Array.isArray(values) ? values : [values]) {
      if (value !== null && value !== undefined) list.push({ name, value: Buffer.from(value) });
    }
  }
  return stored.toBuffer(list);
}

export function unpackHeaders(packed: Uint8Array): Record<string, Buffer | Buffer[]> {
  const headers = Object.create(null) as Record<string, Buffer | Buffer[]>;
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

/** `pg` reads bytea as a Buffer and Prisma as a plain Uint8Array. */
export function asBuffer(bytes: Uint8Array): Buffer;
export function asBuffer(bytes: Uint8Array | null): Buffer | null;
export function asBuffer(bytes: Uint8Array | null): Buffer | null {
  return bytes === null || Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
