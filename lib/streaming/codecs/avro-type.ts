import avsc from "avsc";

/** avsc's own long stops here. */
const MAX_PLAIN_LONG = 2n ** 53n - 2n;

export const narrowLong = (long: bigint): number | bigint =>
  long >= -MAX_PLAIN_LONG && long <= MAX_PLAIN_LONG ? Number(long) : long;

const wideLong = avsc.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => narrowLong(bytes.readBigInt64LE()),
  toBuffer(long: number | bigint) {
    const bytes = Buffer.alloc(8);
    bytes.writeBigInt64LE(BigInt(long));
    return bytes;
  },
  fromJSON: Number,
  toJSON: Number,
  isValid: (long: unknown) =>
    Number.isSafeInteger(long) || (typeof long === "bigint" && BigInt.asIntN(64, long) === long),
  compare: (a: bigint, b: bigint) => Number(a > b) - Number(a < b),
});

export const avroType = (schema: unknown): avsc.Type =>
  avsc.Type.forSchema(schema as avsc.Schema, { wrapUnions: "auto" });

const wideTypes = new WeakMap<avsc.Type, avsc.Type>();

const NUMBERS: unknown[] = ["int", "long", "float", "double"];

/** avsc does not count a custom long as a number, and would unwrap a union that is wrapped in the plain type. */
const keepWrapped = (schema: unknown, options: avsc.ForSchemaOptions): avsc.Type | undefined =>
  Array.isArray(schema) && schema.filter((branch) => NUMBERS.includes(branch)).length > 1
    ? new avsc.types.WrappedUnionType(schema as avsc.Schema, options)
    : undefined;

/** The same type, slower, with a bigint for any long that a number cannot hold. */
export function widened(type: avsc.Type): avsc.Type {
  const wide =
    wideTypes.get(type) ??
    avsc.Type.forSchema(type.schema({ exportAttrs: true }), {
      wrapUnions: "auto",
      registry: { long: wideLong },
      typeHook: keepWrapped,
    });
  wideTypes.set(type, wide);
  return wide;
}

/** What is wrong with a value, field by field, without quoting it. */
export function mismatches(type: avsc.Type, value: unknown): string[] {
  const problems: string[] = [];
  type.isValid(value, {
    errorHook: (path, _value, expected) => {
      problems.push(`${path.join(".") || "the value"} must be ${describe(expected)}`);
    },
  });
  return problems;
}

function describe(type: avsc.Type): string {
  if (type instanceof avsc.types.EnumType) return `one of ${type.symbols.join(", ")}`;
  if ("types" in type) return (type.types as avsc.Type[]).map(describe).join(" or ");
  return type.name ?? type.typeName.replace("abstract:", "");
}
