import { Fault, WHOLE_FILE } from "./fault.js";
import { type Json, MAX_NESTING } from "./json.js";
import { isNamed, namespaceOf, resolve, type Schema, type Type } from "./model.js";

/**
 * A schema as JSON that stands alone, as a registry needs it: each type from another file is defined at its first use.
 * A file that already stands alone comes out as it was written.
 */
export function inline(schema: Schema): Json {
  const defined = new Set<string>();

  function emit(written: Type, namespace: string, depth: number): Json {
    if (depth > MAX_NESTING) {
      const message = `With the types that it uses, it is nested more than ${MAX_NESTING} levels deep, which is the limit.`;
      throw new Fault(schema.root.site, WHOLE_FILE, message);
    }
    const type = resolve(schema, written);
    if (type.kind === "union") return type.branches.map((branch) => emit(branch, namespace, depth + 1));
    if ("element" in type) {
      return { ...type.source, [type.kind === "array" ? "items" : "values"]: emit(type.element, namespace, depth + 1) };
    }
    if (!isNamed(type)) return type.source;
    if (defined.has(type.name)) return written.kind === "reference" ? written.source : type.name;

    defined.add(type.name);
    const own = namespaceOf(type.name);
    const inherits = typeof type.source.namespace !== "string" && !(type.source.name as string).includes(".");
    const source = inherits && own !== namespace ? { ...type.source, namespace: own } : type.source;
    if (type.kind !== "record") return source;
    return {
      ...source,
      fields: type.fields.map((field) => ({ ...field.source, type: emit(field.type, own, depth + 3) })),
    };
  }

  return emit(schema.root, "", 1);
}
