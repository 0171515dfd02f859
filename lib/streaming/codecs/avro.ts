import type avsc from "avsc";
import { avroType, mismatches, widened } from "./avro-type.js";
import type { Codec } from "./codec.js";
import type { Registry } from "./registry.js";

/** Confluent's wire format: a zero byte, the writer's schema id in four, then the Avro value. */
const PREFIX_BYTES = 5;

type Reader<Value> = (bytes: Buffer) => Value;

export const schemaIdIn = (bytes: Buffer): number | undefined =>
  bytes.length >= PREFIX_BYTES && bytes[0] === 0 ? bytes.readInt32BE(1) : undefined;

export function writeAvro(type: avsc.Type, schemaId: number, value: unknown): Buffer {
  let body: Buffer;
  try {
    body = type.toBuffer(value);
  } catch {
    const problems = mismatches(widened(type), value).join("; ");
    if (problems) throw new TypeError(`The value does not fit the schema ${type.name ?? ""}: ${problems}.`);
    body = widened(type).toBuffer(value);
  }
  const bytes = Buffer.allocUnsafe(PREFIX_BYTES + body.length);
  bytes[0] = 0;
  bytes.writeInt32BE(schemaId, 1);
  body.copy(bytes, PREFIX_BYTES);
  return bytes;
}

/** Writes with `schema` under `schemaId`, and reads what any compatible schema wrote. With no schema it reads values as written. */
export function avroCodec<Value>(registry: Registry, schema?: unknown, schemaId?: number): Codec<Value> {
  const type = schema === undefined ? undefined : avroType(schema);
  // A resolver is made once for each writer: making one costs as much as a hundred decodes.
  const readers = new Map<number, Reader<Value>>();
  const loading = new Map<number, Promise<Reader<Value>>>();
  if (type && schemaId !== undefined) readers.set(schemaId, readerOf(type, type));

  async function loadReader(id: number): Promise<Reader<Value>> {
    try {
      const writer = await registry.schema(id);
      if (!writer) throw new Error(`The registry has no Avro schema with id ${id}.`);
      const reader = readerOf<Value>(writer, type ?? writer);
      readers.set(id, reader);
      return reader;
    } finally {
      loading.delete(id);
    }
  }

  return {
    encoding: { format: "avro", schema, schemaId, registryUrl: registry.address },

    encode(value) {
      if (!type || schemaId === undefined) throw new Error("This topic was declared without a schema to write with.");
      return writeAvro(type, schemaId, value);
    },

    decode(bytes) {
      const id = schemaIdIn(bytes);
      if (id === undefined) throw new Error("The value is not in Avro's wire format.");
      const reader = readers.get(id);
      if (reader) return reader(bytes);
      const load = loading.get(id) ?? loadReader(id);
      loading.set(id, load);
      return load.then((loaded) => loaded(bytes));
    },
  };
}

function readerOf<Value>(writer: avsc.Type, reader: avsc.Type): Reader<Value> {
  const read = plainReaderOf<Value>(writer, reader);
  let readWide: Reader<Value> | undefined;
  return (bytes) => {
    try {
      return read(bytes);
    } catch (error) {
      if (!(error as Error).message.includes("precision loss")) throw error;
      return (readWide ??= plainReaderOf(widened(writer), widened(reader)))(bytes);
    }
  };
}

function plainReaderOf<Value>(writer: avsc.Type, reader: avsc.Type): Reader<Value> {
  const resolver = writer === reader ? undefined : reader.createResolver(writer);
  return (bytes) => {
    const decoded = reader.decode(bytes, PREFIX_BYTES, resolver);
    if (decoded.offset !== bytes.length) throw new Error("The value's length does not match its Avro schema.");
    return decoded.value as Value;
  };
}
