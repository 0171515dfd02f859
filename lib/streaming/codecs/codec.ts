/** All that another process needs to make the same codec. */
export interface Encoding {
  /** "auto" is Avro where the registry knows the value's schema, and bytes elsewhere. */
  format: "avro" | "json" | "bytes" | "auto";
  schema?: unknown;
  schemaId?: number;
  /** With no credentials. */
  registryUrl?: string;
}

/** Turns a topic's values into bytes and back. A tombstone is null on both sides, and never reaches a codec. */
export interface Codec<Value> {
  readonly encoding: Encoding;
  /** Throws, naming what is wrong but not quoting it, if the value does not fit. */
  encode(value: Value): Buffer;
  /** Throws if the bytes are not a value. It returns a promise only when it must ask the registry first. */
  decode(bytes: Buffer): Value | Promise<Value>;
}

export const bytesCodec: Codec<Uint8Array | string> = {
  encoding: { format: "bytes" },
  encode: (value) => Buffer.from(value),
  decode: (bytes) => bytes,
};

const utf8 = new TextDecoder("utf-8", { fatal: true });

export const jsonCodec: Codec<unknown> = {
  encoding: { format: "json" },
  encode: (value) => Buffer.from(JSON.stringify(value)),
  decode(bytes) {
    try {
      return JSON.parse(utf8.decode(bytes)) as unknown;
    } catch {
      // The parser's own message quotes the payload.
      throw new Error("The value is not JSON in UTF-8.");
    }
  },
};
