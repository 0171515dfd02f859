// Avro values as the plain JSON that people and other services expect: bytes are base64, and a union's value is bare
// unless its branches are of one kind.
import avsc from "avsc";
import { narrowLong } from "./avro-type.js";

const { ArrayType, MapType, RecordType, UnwrappedUnionType, WrappedUnionType } = avsc.types;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const mapValues = (object: object, change: (value: unknown, name: string) => unknown): Record<string, unknown> =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));

/** `long` says what becomes of a bigint. */
export function toJson(value: unknown, long: (value: bigint) => unknown): unknown {
  if (typeof value === "bigint") return long(value);
  if (Buffer.isBuffer(value)) return value.toString("base64");
  if (Array.isArray(value)) return value.map((item) => toJson(item, long));
  return isObject(value) ? mapValues(value, (field) => toJson(field, long)) : value;
}

/** The reverse, for a widened type. What does not fit is left as it is, for the type's own check to name. */
export function fromJson(type: avsc.Type, json: unknown, path: string[] = []): unknown {
  if (typeof json === "string") return fromText(type, json);
  if (type instanceof UnwrappedUnionType) {
    const isOfKind = (branch: avsc.Type): boolean =>
      Array.isArray(json) ? branch instanceof ArrayType : branch instanceof RecordType || branch instanceof MapType;
    const branch = type.types.find(isOfKind);
    return branch ? fromJson(branch, json, path) : json;
  }
  if (Array.isArray(json)) {
    return type instanceof ArrayType
      ? json.map((item, index) => fromJson(type.itemsType, item, [...path, String(index)]))
      : json;
  }
  if (!isObject(json)) return json;
  return mapValues(json, (value, name) => {
    const inner = typeOfMember(type, name);
    // Avro would drop a misspelt field without a word, and write the default of the one that was meant.
    if (!inner && type instanceof RecordType) {
      throw new TypeError(`The schema ${type.name ?? ""} has no field ${[...path, name].join(".")}.`);
    }
    return inner ? fromJson(inner, value, [...path, name]) : value;
  });
}

function typeOfMember(type: avsc.Type, name: string): avsc.Type | undefined {
  if (type instanceof RecordType) return type.fields.find((field) => field.name === name)?.type;
  if (type instanceof MapType) return type.valuesType as avsc.Type;
  return type instanceof WrappedUnionType ? type.types.find((branch) => branch.branchName === name) : undefined;
}

function fromText(type: avsc.Type, text: string): unknown {
  if (type instanceof UnwrappedUnionType) {
    if (type.isValid(text)) return text;
    const readings = type.types.map((branch) => fromText(branch, text));
    return readings.find((reading) => reading !== text) ?? text;
  }
  if (type.typeName === "abstract:long" && /^-?\d{16,19}$/.test(text)) return narrowLong(BigInt(text));
  const isBase64 = Buffer.from(text, "base64").toString("base64") === text;
  return (type.typeName === "bytes" || type.typeName === "fixed") && isBase64 ? Buffer.from(text, "base64") : text;
}
