// The shapes that `lacre/streaming` decodes values into, which are avsc's with `wrapUnions: "auto"`.
import {
  branchName,
  type Concrete,
  docOf,
  type Field,
  type Named,
  resolve,
  type Schema,
  shortName,
  type Type,
} from "./model.js";

/** What each kind is at run time. A union with two branches of one sort needs wrappers to tell them apart. */
const SORTS: Record<Exclude<Concrete["kind"], "union">, string> = {
  null: "null",
  boolean: "boolean",
  int: "number",
  long: "number",
  float: "number",
  double: "number",
  string: "string",
  enum: "string",
  bytes: "Buffer",
  fixed: "Buffer",
  array: "array",
  map: "object",
  record: "object",
};

/** Times in these units stay far below 2^53, so they never come as a bigint. */
const SMALL_LONG = /-(millis|micros)$/;

export const pascalCase = (name: string): string =>
  name.replace(/(?:^|[^A-Za-z\d]+)(.?)/g, (_, letter: string) => letter.toUpperCase()).replace(/^(?=\d|$)/, "_");

export const comment = (text: string, indent = ""): string =>
  text ? `${indent}/** ${text.replaceAll("*/", "*\\/").replace(/\s+/g, " ")} */\n` : "";

/** Collects the declarations that any number of schemas need. */
export class Declarations {
  readonly #taken: Set<string>;
  /** By a definition's text, and those of the types that it reaches: files that repeat a type share its declaration. */
  readonly #identifiers = new Map<string, string>();
  readonly #texts: string[] = [];

  constructor(reserved: string[]) {
    this.#taken = new Set(["Buffer", "Record", ...reserved]);
  }

  get text(): string {
    return this.#texts.join("\n");
  }

  /** Declares a schema's named types, and returns the type of its values. */
  add(schema: Schema): string {
    const identifiers = new Map<string, string>();
    const fresh: Named[] = [];
    for (const type of schema.names.values()) {
      const identity = identityOf(schema, type);
      if (!this.#identifiers.has(identity)) {
        this.#identifiers.set(identity, this.#freeIdentifier(type.name));
        fresh.push(type);
      }
      identifiers.set(type.name, this.#identifiers.get(identity) ?? "");
    }
    const nameOf = (name: string): string => identifiers.get(name) ?? name;
    for (const type of fresh) this.#texts.push(comment(docOf(type)) + declare(schema, type, nameOf));
    return express(schema, schema.root, nameOf);
  }

  #freeIdentifier(name: string): string {
    let identifier = pascalCase(shortName(name));
    for (let n = 1; this.#taken.has(identifier); n++) identifier = pascalCase(name) + (n > 1 ? n : "");
    this.#taken.add(identifier);
    return identifier;
  }
}

function identityOf(schema: Schema, root: Named): string {
  const reached = new Set([root.name]);
  const reach = (name: string): string => (reached.add(name), name);
  const texts: string[] = [];
  for (const name of reached) texts.push(declare(schema, schema.names.get(name) ?? root, reach));
  return texts.join("");
}

function declare(schema: Schema, type: Named, nameOf: (name: string) => string): string {
  const name = nameOf(type.name);
  if (type.kind === "fixed") return `export type ${name} = Buffer;\n`;
  if (type.kind === "enum") return `export type ${name} = ${anyOf(type.symbols.map((symbol) => `"${symbol}"`))};\n`;
  if (type.fields.length === 0) return `export type ${name} = Record<string, never>;\n`;
  const member = (field: Field): string =>
    `${comment(docOf(field), "  ")}  ${field.name}: ${express(schema, field.type, nameOf)};\n`;
  return `export interface ${name} {\n${type.fields.map(member).join("")}}\n`;
}

const anyOf = (types: string[]): string => types.join(" | ") || "never";

function express(schema: Schema, type: Type, nameOf: (name: string) => string): string {
  if ("name" in type) return nameOf(type.name);
  if ("element" in type) {
    const element = express(schema, type.element, nameOf);
    if (type.kind === "map") return `{ [key: string]: ${element} }`;
    return element.includes("|") ? `(${element})[]` : `${element}[]`;
  }
  if (type.kind === "long" && !SMALL_LONG.test(type.logical?.name ?? "")) return "number | bigint";
  if (type.kind !== "union") return SORTS[type.kind];

  const sorts = type.branches.map((branch) => SORTS[resolve(schema, branch).kind as keyof typeof SORTS]);
  const wrapped = new Set(sorts).size < sorts.length;
  return anyOf(
    type.branches.map((branch) => {
      const value = express(schema, branch, nameOf);
      return wrapped && branch.kind !== "null" ? `{ "${branchName(branch)}": ${value} }` : value;
    }),
  );
}
