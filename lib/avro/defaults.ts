import { Fault } from "./fault.js";
import { isObject, type Json } from "./json.js";
import { describe, fieldPath, hasDefault, resolve, type Schema, type Type, typesWithin } from "./model.js";

/** The defaults in a schema's own file that are not values of their fields' types. */
export function wrongDefaults(schema: Schema): Fault[] {
  return typesWithin(schema.root).flatMap(([record, path]) =>
    (record.kind === "record" ? record.fields : []).flatMap(({ name, type, site, source }) => {
      if (source.default === undefined || fits(schema, type, source.default)) return [];
      // Later editions of the specification allow any branch, but most readers in use do not.
      const first = type.kind === "union" && type.branches[0];
      const message = first
        ? `A union's default must be of its first branch, ${describe(first)}. Change it, or reorder the branches.`
        : `The default is not a value of ${describe(type)}. Change it.`;
      return new Fault(site, fieldPath(path, name), message);
    }),
  );
}

const isWhole = (value: Json | undefined, bits: number): boolean =>
  (typeof value === "bigint" || (typeof value === "number" && Number.isInteger(value))) &&
  BigInt.asIntN(bits, BigInt(value)) === BigInt(value);

const isBytes = (value: Json | undefined): value is string =>
  typeof value === "string" && !/[\u0100-\uffff]/.test(value);

function fits(schema: Schema, written: Type, value: Json | undefined): boolean {
  const type = resolve(schema, written);
  switch (type.kind) {
    case "null":
      return value === null;
    case "boolean":
    case "string":
      return typeof value === type.kind;
    case "int":
      return isWhole(value, 32);
    case "long":
      return isWhole(value, 64);
    case "float":
    case "double":
      return typeof value === "number" || typeof value === "bigint";
    case "bytes":
      return isBytes(value);
    case "fixed":
      return isBytes(value) && value.length === type.size;
    case "enum":
      return type.symbols.includes(value as string);
    case "array":
      return Array.isArray(value) && value.every((item) => fits(schema, type.element, item));
    case "map":
      return isObject(value) && Object.values(value).every((item) => fits(schema, type.element, item));
    case "union":
      return type.branches[0] !== undefined && fits(schema, type.branches[0], value);
    case "record":
      return (
        isObject(value) &&
        type.fields.every((field) =>
          Object.hasOwn(value, field.name) ? fits(schema, field.type, value[field.name]) : hasDefault(field),
        )
      );
  }
}
