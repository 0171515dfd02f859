import type { Site } from "./fault.js";
import type { Json, JsonObject } from "./json.js";

export const PRIMITIVES = ["null", "boolean", "int", "long", "float", "double", "bytes", "string"] as const;

interface Declared {
  /** The JSON that declares it, with every attribute. */
  source: Json;
  site: Site;
  logical?: Logical;
}

export interface Logical {
  name: string;
  precision: number;
  scale: number;
}

interface Name extends Declared {
  source: JsonObject;
  /** With its namespace, as are the aliases. */
  name: string;
  aliases: string[];
}

export interface Field {
  name: string;
  aliases: string[];
  type: Type;
  source: JsonObject;
  site: Site;
}

export type RecordType = Name & { kind: "record"; fields: Field[] };
export type EnumType = Name & { kind: "enum"; symbols: string[] };
export type Named = RecordType | EnumType | (Name & { kind: "fixed"; size: number });
export type Union = Declared & { kind: "union"; branches: Type[] };
export interface Container extends Declared {
  kind: "array" | "map";
  source: JsonObject;
  element: Type;
}
export type Reference = Declared & { kind: "reference"; name: string; path: string };

export type Concrete = Named | Union | (Declared & { kind: (typeof PRIMITIVES)[number] }) | Container;

export type Type = Concrete | Reference;

/** A file's type, with every named type that it reaches, in whichever file. */
export interface Schema {
  file: string;
  root: Type;
  names: Map<string, Named>;
}

export const isNamed = (type: Type): type is Named => "aliases" in type;

export const hasDefault = ({ source }: Field | EnumType): boolean => source.default !== undefined;

export const docOf = ({ source }: Field | Named): string => (typeof source.doc === "string" ? source.doc.trim() : "");

export const shortName = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

export const namespaceOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf(".")));

/** How a union tells its branches apart. */
export const branchName = (type: Type): string => ("name" in type ? type.name : type.kind);

export function resolve({ names }: Schema, type: Type): Concrete {
  const found = type.kind === "reference" ? names.get(type.name) : type;
  if (!found) throw new Error(`${branchName(type)} was not linked.`);
  return found;
}

export const fieldPath = (path: string, name: string): string => (path ? `${path}.${name}` : name);

export const elementPath = (path: string, kind: "array" | "map"): string => path + (kind === "array" ? "[]" : "{}");

/** The types written directly inside one, each with its path. */
export function partsOf(type: Type, path = ""): [Type, string][] {
  if (type.kind === "record") return type.fields.map((field) => [field.type, fieldPath(path, field.name)]);
  if (type.kind === "union") return type.branches.map((branch) => [branch, path]);
  return "element" in type ? [[type.element, elementPath(path, type.kind)]] : [];
}

/** A type and all those written inside it. References are not followed. */
export function typesWithin(root: Type): [Type, string][] {
  const found: [Type, string][] = [[root, ""]];
  for (const [type, path] of found) for (const part of partsOf(type, path)) found.push(part);
  return found;
}

/** A type in a few words, for a person. */
export function describe(type: Type): string {
  if (type.kind === "union") return type.branches.map(describe).join(" or ") || "an empty union";
  if ("element" in type) {
    const element = describe(type.element);
    return `${type.kind} of ${type.element.kind === "union" ? `(${element})` : element}`;
  }
  const name = shortName(branchName(type));
  return type.logical ? `${name} (${describeLogical(type.logical)})` : name;
}

export const describeLogical = ({ name, precision, scale }: Logical): string =>
  name === "decimal" ? `decimal ${precision},${scale}` : name;
