import avsc from "avsc";
import type { Codec } from "./codec.js";
import type { Registry } from "./registry.js";

/** Confluent's wire format: a zero byte, the writer's schema id in four, then the Avro value. */
const PREFIX_BYTES = 5;

type Reader<Value> = (bytes: Buffer) => Value;

export const avroType = (schema: unknown): avsc.Type =>
  avsc.Type.forSchema(schema as avsc.Schema, { wrapUnions: "auto" });

/** Writes with `type` under `schemaId`, and reads what any compatible schema wrote. With no type it reads values as written. */
export function avroCodec<Value>(registry: Registry, type?: avsc.Type, schemaId?: number): Codec<Value> {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeInt32BE(schemaId ?? 0, 1);
  // A resolver is made once for each writer: making one costs as much as a hundred decodes.
  const readers = new Map<number, Reader<Value>>();
  const loading = new Map<number, Promise<Reader<Value>>>();
  if (type && schemaId !== undefined) readers.set(schemaId, readerOf(type));

  async function loadReader(id: number): Promise<Reader<Value>> {
    try {
      const writer = await registry.schema(id);
      if (!writer) throw new Error(`The registry has no schema with id ${id}.`);
      const reader = type ? readerOf<Value>(type, type.createResolver(writer)) : readerOf<Value>(writer);
      readers.set(id, reader);
      return reader;
    } finally {
      loading.delete(id);
    }
  }

  return {
    encode(value) {
      if (!type || schemaId === undefined) throw new Error("This topic was declared without a schema to write with.");
      try {
        return Buffer.concat([prefix, type.toBuffer(value)]);
      } catch {
        throw new TypeError(`The value does not fit the schema ${type.name ?? ""}: ${mismatches(type, value)}.`);
      }
    },

    decode(bytes) {
      if (bytes.length < PREFIX_BYTES || bytes[0] !== 0) throw new Error("The value is not in Avro's wire format.");
      const id = bytes.readInt32BE(1);
      const reader = readers.get(id);
      if (reader) return reader(bytes);
      const load = loading.get(id) ?? loadReader(id);
      loading.set(id, load);
      return load.then((loaded) => loaded(bytes));
    },
  };
}

function readerOf<Value>(type: avsc.Type, resolver?: avsc.Resolver): Reader<Value> {
  return (bytes) => {
    const decoded = type.decode(bytes, PREFIX_BYTES, resolver);
    if (decoded.offset !== bytes.length) throw new Error("The value's length does not match its Avro schema.");
    return decoded.value as Value;
  };
}

function mismatches(type: avsc.Type, value: unknown): string {
  const problems: string[] = [];
  type.isValid(value, {
    errorHook: (path, _value, expected) => {
      problems.push(`${path.join(".") || "the value"} must be ${expected.name ?? JSON.stringify(expected.schema())}`);
    },
  });
  return problems.join("; ");
}
