// Random Avro schemas, each with a successor that is a few edits away.
import fc from "fast-check";
import { wrongDefaults } from "../../lib/avro/defaults.js";
import { Library } from "../../lib/avro/library.js";

const PRIMITIVES = ["boolean", "int", "long", "float", "double", "bytes", "string"];
const LOGICAL = [
  { type: "long", logicalType: "timestamp-millis" },
  { type: "long", logicalType: "timestamp-micros" },
  { type: "bytes", logicalType: "decimal", precision: 9, scale: 2 },
];

function pairFrom(numbers) {
  let drawn = 0;
  const below = (limit) => numbers[drawn++ % numbers.length] % limit;
  const pick = (list) => list[below(list.length)];
  const some = (most, make) => Array.from({ length: 1 + below(most) }, make);
  const named = new Map();
  let count = 0;
  const fresh = (prefix) => `${prefix}${count++}`;

  function define(type, body) {
    const schema = { type, name: `shop.${fresh("T")}` };
    named.set(schema.name, schema);
    return Object.assign(schema, body());
  }

  const newRecord = (depth) => define("record", () => ({ fields: some(4, () => newField(depth + 1)) }));

  function newType(depth, inUnion = false) {
    const makers = [
      () => pick(PRIMITIVES),
      () => pick(PRIMITIVES),
      () => ({ ...pick(LOGICAL) }),
      () => define("enum", () => ({ symbols: some(3, () => fresh("S")) })),
      () => define("fixed", () => ({ size: 1 + below(3) })),
      // A record may still be open, and could then hold itself with no way to end.
      () => ({ type: "array", items: pick([...named.keys()]) }),
      () => ({ type: "array", items: newType(depth + 1) }),
      () => ({ type: "map", values: newType(depth + 1) }),
      () => newRecord(depth),
      () => (inUnion ? "null" : ["null", pick([...named.keys()])]),
      () => (inUnion ? "null" : some(3, () => newType(depth + 1, true))),
    ];
    return pick(depth > 2 ? makers.slice(0, 6) : makers)();
  }

  function defaultOf(written) {
    const type = named.get(written) ?? written;
    if (Array.isArray(type)) return defaultOf(type[0]);
    const kind = type.type ?? type;
    if (kind === "enum") return type.symbols[0];
    if (kind === "fixed") return "x".repeat(type.size);
    return {
      null: null,
      boolean: true,
      int: 1,
      long: 1,
      float: 1,
      double: 1,
      bytes: "",
      string: "",
      array: [],
      map: {},
    }[kind];
  }

  function newField(depth) {
    const type = newType(depth);
    return { name: fresh("f"), type, default: below(2) ? defaultOf(type) : undefined };
  }

  /** Every place that holds a type, as its parent and key. */
  function slotsIn(parent, key) {
    const type = parent[key];
    if (Array.isArray(type)) return [[parent, key], ...type.flatMap((_, index) => slotsIn(type, index))];
    const inner = ["items", "values"].filter((each) => type[each] && type.type).flatMap((each) => slotsIn(type, each));
    return [[parent, key], ...inner, ...(type.fields ?? []).flatMap((field) => slotsIn(field, "type"))];
  }

  const root = { schema: newRecord(0) };
  const before = JSON.stringify(root.schema);

  for (let edits = 1 + below(2); edits > 0; edits--) {
    const slots = slotsIn(root, "schema");
    const [parent, key] = pick(slots);
    const type = parent[key];
    const replace = (next) => {
      parent[key] = next;
      if (key === "type" && parent.default !== undefined) parent.default = defaultOf(next);
    };
    const rename = (target, name) => {
      if (below(2)) target.aliases = [target.name];
      for (const [holder, at] of slots) if (holder[at] === target.name) holder[at] = name;
      target.name = name;
    };
    const dropOne = (list) => list.length > 1 && list.splice(below(list.length), 1);
    const choices = [
      parent !== root && (() => replace(pick(PRIMITIVES))),
      parent !== root &&
        (() =>
          replace(
            pick([
              ["null", type],
              [type, pick(PRIMITIVES)],
            ]),
          )),
      type.logicalType && (() => replace({ ...pick(LOGICAL) })),
      type.items && (() => replace({ type: "map", values: type.items })),
      type.name && (() => rename(type, `shop.${fresh("T")}`)),
      type.name && (() => rename(type, type.name.replace("shop", "store"))),
      type.size && (() => type.size++),
      ...(Array.isArray(type)
        ? [
            () => type.push(newType(2, true)),
            () => dropOne(type),
            () => replace(type.toReversed()),
            () => replace(type[0]),
          ]
        : []),
      ...(type.symbols
        ? [
            () => type.symbols.push(fresh("S")),
            () => dropOne(type.symbols),
            () => dropOne(type.symbols) && (type.default = type.symbols[0]),
          ]
        : []),
      ...(type.fields
        ? [
            () => type.fields.push(newField(2)),
            () => type.fields.push(newField(2)),
            () => dropOne(type.fields),
            () => dropOne(type.fields),
            () => type.fields.reverse(),
            () => rename(pick(type.fields), fresh("f")),
          ]
        : []),
    ];
    pick(choices.filter(Boolean))();
  }
  const after = JSON.stringify(root.schema);
  return below(2) ? [before, after] : [after, before];
}

/** Undefined unless it is valid. An edit can leave a name undefined, a branch twice or a default wrong. */
export function schemaOf(text) {
  const library = new Library();
  library.set("schema.avsc", text);
  const schema = library.link("schema.avsc");
  return schema instanceof Error || wrongDefaults(schema).length > 0 ? undefined : schema;
}

/** Two schemas' texts. */
export const schemaPairs = fc
  .noBias(fc.array(fc.nat(), { minLength: 100, maxLength: 100 }))
  .map(pairFrom)
  .filter(([old, next]) => old !== next && schemaOf(old) && schemaOf(next));
