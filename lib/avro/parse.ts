import { Fault, type Site, startOf } from "./fault.js";
import { isObject, type Json, type JsonObject, readJson } from "./json.js";
import {
  branchName,
  elementPath,
  type Field,
  fieldPath,
  type Logical,
  type Named,
  namespaceOf,
  PRIMITIVES,
  type Reference,
  type Type,
} from "./model.js";

/** One `.avsc` file by itself. */
export interface SchemaFile {
  root: Type;
  defines: Map<string, Named>;
  /** The names that it expects other files to define. */
  uses: Map<string, Reference>;
  /** Faults that leave its meaning clear. Lenient parsers accept them, so data may have been written with it. */
  flaws: Fault[];
}

interface Place {
  site: Site;
  path: string;
  namespace: string;
}

const NAME = /^[A-Za-z_]\w*$/;
const COMPLEX = ["record", "enum", "fixed", "array", "map"];

const qualify = (name: string, namespace: string): string =>
  name.includes(".") || !namespace ? name.replace(/^\./, "") : `${namespace}.${name}`;

function fail({ site, path }: Place, message: string): never {
  throw new Fault(site, path, message);
}

function refuseRepeats(names: string[], what: string, placeOf: (index: number) => Place): void {
  const seen = new Set<string>();
  names.forEach((name, index) => {
    if (seen.has(name)) fail(placeOf(index), `The ${what} ${name} appears twice. Keep one.`);
    seen.add(name);
  });
}

function textsIn(source: JsonObject, key: string, place: Place): string[] {
  const list = source[key] ?? [];
  if (Array.isArray(list) && list.every((item) => typeof item === "string")) return list;
  return fail(place, `"${key}" must be a list of names, such as ["a", "b"].`);
}

const logicalOf = ({ logicalType: name, precision, scale }: JsonObject): Logical | undefined =>
  typeof name === "string" ? { name, precision: Number(precision ?? 0), scale: Number(scale ?? 0) } : undefined;

/** Throws a `Fault` at the first thing that is not JSON, or not Avro. */
export function parseSchemaFile(file: string, text: string): SchemaFile {
  const { value, sites, repeatedKeys: flaws } = readJson(file, text);
  const defines = new Map<string, Named>();
  const uses = new Map<string, Reference>();
  const placeOf = (source: Json, outer: Place, path = outer.path): Place => ({
    site: sites.get(source) ?? outer.site,
    path,
    namespace: outer.namespace,
  });

  function checkName(name: string, { site, path }: Place, whole = name): void {
    if (NAME.test(name)) return;
    const rule = "Use unaccented letters, digits and _, and do not start with a digit.";
    flaws.push(new Fault(site, path, `"${whole}" is not a valid Avro name. ${rule}`));
  }

  function parseType(source: Json, outer: Place): Type {
    const place = placeOf(source, outer);
    const { site, path } = place;
    if (Array.isArray(source)) return { kind: "union", source, site, branches: parseBranches(source, place) };
    if (source === null) fail(place, 'The type null is written in quotes: "null".');
    const name = isObject(source) ? source.type : source;
    if (typeof name !== "string")
      fail(place, 'A type is a name, a list of types, or an object whose "type" is a name.');

    const logical = isObject(source) ? logicalOf(source) : undefined;
    const primitive = PRIMITIVES.find((each) => each === name);
    if (primitive) return { kind: primitive, source, site, logical };
    if (isObject(source) && (name === "array" || name === "map")) {
      const key = name === "array" ? "items" : "values";
      if (source[key] === undefined) fail(place, `This ${name} needs "${key}": the type of what it holds.`);
      const element = parseType(source[key], { ...place, path: elementPath(path, name) });
      return { kind: name, source, site, logical, element };
    }
    if (isObject(source) && (COMPLEX.includes(name) || name === "error")) return parseNamed(source, place);
    if (COMPLEX.includes(name)) fail(place, `This ${name} needs an object of its own: "type": {"type": "${name}", …}.`);

    const reference: Reference = { kind: "reference", source, site, path, name: qualify(name, place.namespace) };
    if (!defines.has(reference.name) && !uses.has(reference.name)) uses.set(reference.name, reference);
    return reference;
  }

  function parseBranches(sources: Json[], place: Place): Type[] {
    if (sources.some(Array.isArray)) fail(place, "A union cannot hold another union. List the branches in one.");
    const branches = sources.map((source) => parseType(source, place));
    refuseRepeats(branches.map(branchName), "branch", () => place);
    return branches;
  }

  function parseNamed(source: JsonObject, place: Place): Named {
    const kind = source.type === "enum" || source.type === "fixed" ? source.type : "record";
    const namespace = source.namespace ?? place.namespace;
    if (typeof source.name !== "string" || !source.name) fail(place, `This ${kind} needs a "name".`);
    if (typeof namespace !== "string") fail(place, '"namespace" must be text.');
    const name = qualify(source.name, namespace);
    for (const part of name.split(".")) checkName(part, place, name);
    if (PRIMITIVES.some((each) => each === name)) fail(place, `${name} is a primitive type. Choose another name.`);
    if (defines.has(name)) fail(place, `${name} is defined twice. The second time, write only its name.`);
    if (uses.has(name)) fail(place, `${name} is used before it is defined. Move this definition to its first use.`);

    const aliases = textsIn(source, "aliases", place).map((alias) => qualify(alias, namespaceOf(name)));
    const declared = { source, site: place.site, logical: logicalOf(source), name, aliases };
    const type: Named =
      kind === "record"
        ? { kind, fields: [], ...declared }
        : kind === "enum"
          ? { kind, symbols: parseSymbols(source, place), ...declared }
          : { kind, size: parseSize(source, place), ...declared };
    // Before its fields, which may refer to it.
    defines.set(name, type);
    if (type.kind === "record") type.fields = parseFields(source, { ...place, namespace: namespaceOf(name) });
    return type;
  }

  function parseSymbols(source: JsonObject, place: Place): string[] {
    if (!source.symbols) fail(place, 'This enum needs "symbols".');
    const symbols = textsIn(source, "symbols", place);
    for (const symbol of symbols) checkName(symbol, place);
    refuseRepeats(symbols, "symbol", () => place);
    if (source.default !== undefined && !symbols.includes(source.default as string)) {
      fail(place, "An enum's default must be one of its symbols.");
    }
    return symbols;
  }

  function parseSize({ size }: JsonObject, place: Place): number {
    if (typeof size === "number" && Number.isInteger(size) && size >= 0) return size;
    return fail(place, 'This fixed needs a "size": a whole number of bytes.');
  }

  function parseFields({ fields: sources }: JsonObject, outer: Place): Field[] {
    if (!Array.isArray(sources)) fail(outer, 'This record needs "fields": a list, which may be empty.');
    const fields = sources.map((source): Field => {
      if (!isObject(source) || typeof source.name !== "string") {
        return fail(placeOf(source, outer), 'Each field is an object with a "name" and a "type".');
      }
      const { name, type } = source;
      const place = placeOf(source, outer, fieldPath(outer.path, name));
      checkName(name, place);
      if (type === undefined) fail(place, 'This field needs a "type".');
      return {
        name,
        aliases: textsIn(source, "aliases", place),
        type: parseType(type, place),
        source,
        site: place.site,
      };
    });
    const names = fields.map(({ name }) => name);
    refuseRepeats(names, "field", (index) =>
      placeOf(sources[index] ?? null, outer, fieldPath(outer.path, names[index] ?? "")),
    );
    return fields;
  }

  return { root: parseType(value, { site: startOf(file), path: "", namespace: "" }), defines, uses, flaws };
}
