// "Schema Resolution" in the Avro specification, and three refusals beyond it: namespace, logical and decimal.
import type { Site } from "./fault.js";
import {
  branchName,
  type Concrete,
  elementPath,
  type EnumType,
  type Field,
  fieldPath,
  hasDefault,
  isNamed,
  type Named,
  type RecordType,
  resolve,
  type Schema,
  shortName,
  type Type,
} from "./model.js";

/** Where a reader's type and a writer's meet, in each one's own terms and file. */
export type Meeting = Record<"reader" | "writer", { path: string; site: Site }>;

export type Clash =
  | { kind: "type" | "branch" | "logical" | "decimal"; reader: Concrete; writer: Concrete }
  | { kind: "name" | "namespace"; reader: Named; writer: Named }
  | { kind: "size"; reader: number; writer: number }
  | { kind: "symbols"; reader: EnumType; missing: string[] }
  | { kind: "field"; field: Field; unread: Field[] }
  | { kind: "aliases"; field: Field; matches: Field[] };

export type Mismatch = Clash & { at: Meeting };

const PROMOTIONS: Partial<Record<Concrete["kind"], Concrete["kind"][]>> = {
  int: ["long", "float", "double"],
  long: ["float", "double"],
  float: ["double"],
  string: ["bytes"],
  bytes: ["string"],
};

/** Every reason why `reader` could not read all that `writer` can write. A named type is reported where first met. */
export function mismatches(reader: Schema, writer: Schema): Mismatch[] {
  return new Resolution(reader, writer).run();
}

class Resolution {
  readonly #schemas: Record<keyof Meeting, Schema>;
  readonly #found: Mismatch[] = [];
  readonly #met = new Set<string>();
  /** Records wait here, so that a long chain of them costs no stack. */
  readonly #records: [RecordType, RecordType, Meeting][] = [];

  constructor(reader: Schema, writer: Schema) {
    this.#schemas = { reader, writer };
  }

  run(): Mismatch[] {
    const { reader, writer } = this.#schemas;
    const at = { reader: { path: "", site: reader.root.site }, writer: { path: "", site: writer.root.site } };
    this.#compare(resolve(reader, reader.root), resolve(writer, writer.root), at);
    for (const [read, written, place] of this.#records) this.#compareFields(read, written, place);
    return this.#found;
  }

  #compare(reader: Concrete, writer: Concrete, at: Meeting): void {
    if (samePrimitives(reader, writer)) return;
    const choose = reader.kind === "union" ? chooser(this.#branches("reader", reader)) : undefined;
    const written = this.#branches("writer", writer);
    for (const branch of written) {
      const chosen = choose ? choose(branch) : reader;
      if (chosen && (chosen.kind === branch.kind || PROMOTIONS[branch.kind]?.includes(chosen.kind))) {
        this.#compareAlike(chosen, branch, at);
      } else this.#found.push({ kind: written.length > 1 ? "branch" : "type", reader, writer: branch, at });
    }
  }

  #branches(side: keyof Meeting, type: Concrete): Concrete[] {
    return type.kind === "union" ? type.branches.map((branch) => resolve(this.#schemas[side], branch)) : [type];
  }

  #compareAlike(reader: Concrete, writer: Concrete, at: Meeting): void {
    const [read, written] = [reader.logical, writer.logical];
    if (read?.name !== written?.name) this.#found.push({ kind: "logical", reader, writer, at });
    else if (
      read?.name === "decimal" &&
      written &&
      (read.scale !== written.scale || read.precision < written.precision)
    ) {
      this.#found.push({ kind: "decimal", reader, writer, at });
    }

    if (isNamed(reader) && isNamed(writer)) this.#compareNamed(reader, writer, at);
    else if ("element" in reader && "element" in writer) {
      this.#compare(resolve(this.#schemas.reader, reader.element), resolve(this.#schemas.writer, writer.element), {
        reader: { ...at.reader, path: elementPath(at.reader.path, reader.kind) },
        writer: { ...at.writer, path: elementPath(at.writer.path, writer.kind) },
      });
    }
  }

  #compareNamed(reader: Named, writer: Named, at: Meeting): void {
    const pair = `${reader.name} ${writer.name}`;
    if (this.#met.has(pair)) return;
    this.#met.add(pair);

    if (reader.name !== writer.name && !reader.aliases.includes(writer.name)) {
      const kind = shortName(reader.name) === shortName(writer.name) ? "namespace" : "name";
      this.#found.push({ kind, reader, writer, at });
    }
    if (reader.kind === "record" && writer.kind === "record") this.#records.push([reader, writer, at]);
    if (reader.kind === "fixed" && writer.kind === "fixed" && reader.size !== writer.size) {
      this.#found.push({ kind: "size", reader: reader.size, writer: writer.size, at });
    }
    if (reader.kind === "enum" && writer.kind === "enum" && !hasDefault(reader)) {
      const known = new Set(reader.symbols);
      const missing = writer.symbols.filter((symbol) => !known.has(symbol));
      if (missing.length > 0) this.#found.push({ kind: "symbols", reader, missing, at });
    }
  }

  #compareFields(reader: RecordType, writer: RecordType, outer: Meeting): void {
    const written = new Map(writer.fields.map((field) => [field.name, field]));
    let unread: Field[] | undefined;
    for (const field of reader.fields) {
      const names = field.aliases.length > 0 ? [...new Set([field.name, ...field.aliases])] : [field.name];
      const matches = names.map((name) => written.get(name)).filter((each) => each !== undefined);
      const [match] = matches;
      const at = {
        reader: this.#step("reader", outer, field.name, field.site),
        writer: this.#step("writer", outer, match?.name ?? field.name, (match ?? writer).site),
      };
      if (matches.length > 1) this.#found.push({ kind: "aliases", field, matches, at });
      else if (match)
        this.#compare(resolve(this.#schemas.reader, field.type), resolve(this.#schemas.writer, match.type), at);
      else if (!hasDefault(field)) {
        unread ??= unreadFields(reader, writer);
        this.#found.push({ kind: "field", field, unread, at });
      }
    }
  }

  /** Inside a type from another file, the site stays at the field that uses it. */
  #step(side: keyof Meeting, outer: Meeting, name: string, site: Site): Meeting["reader"] {
    return {
      path: fieldPath(outer[side].path, name),
      site: site.file === this.#schemas[side].file ? site : outer[side].site,
    };
  }
}

/** Most fields are a primitive, or a union of some, and have not changed. */
function samePrimitives(reader: Type, writer: Type): boolean {
  if (reader.kind !== "union" || writer.kind !== "union") {
    return reader.kind !== "reference" && typeof reader.source === "string" && reader.source === writer.source;
  }
  const { branches } = reader;
  return writer.branches.every((written, index) => branches[index] && samePrimitives(branches[index], written));
}

function unreadFields(reader: RecordType, writer: RecordType): Field[] {
  const read = new Set(reader.fields.flatMap(({ name, aliases }) => [name, ...aliases]));
  return writer.fields.filter(({ name }) => !read.has(name));
}

/** Picks the branch of a reader's union that takes a written type: the same type, else a near name or a promotion. */
function chooser(branches: Concrete[]): (written: Concrete) => Concrete | undefined {
  const index = new Map<string, Concrete>();
  for (const branch of branches.toReversed()) {
    index.set(`${branch.kind} is ${branchName(branch)}`, branch);
    if (!isNamed(branch)) continue;
    for (const alias of branch.aliases) index.set(`${branch.kind} was ${alias}`, branch);
    index.set(`${branch.kind} like ${shortName(branch.name)}`, branch);
  }
  return (written) => {
    const [{ kind }, name] = [written, branchName(written)];
    return (
      index.get(`${kind} is ${name}`) ??
      index.get(`${kind} was ${name}`) ??
      index.get(`${kind} like ${shortName(name)}`) ??
      (PROMOTIONS[kind] && branches.find((branch) => PROMOTIONS[kind]?.includes(branch.kind)))
    );
  };
}
