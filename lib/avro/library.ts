import { stringify } from "lossless-json";
import { Fault, orFault } from "./fault.js";
import { isNamed, type Named, partsOf, type Reference, type Schema, type Type } from "./model.js";
import { parseSchemaFile, type SchemaFile } from "./parse.js";

/** A folder of schema files at one time. Any of them may use a named type that another defines. */
export class Library {
  readonly files = new Map<string, SchemaFile | Fault>();
  /** By a type's name: its definition in each file, and the files that need one. */
  readonly #definitions = new Map<string, Set<Named>>();
  readonly #users = new Map<string, Set<string>>();

  /** Adds or replaces a file. A fault stands for one that could not be read, and undefined removes it. */
  set(file: string, text: string | Fault | undefined): void {
    const before = this.parsed(file);
    for (const [name, type] of before?.defines ?? []) this.#definitions.get(name)?.delete(type);
    for (const name of before?.uses.keys() ?? []) this.#users.get(name)?.delete(file);
    if (text === undefined) return void this.files.delete(file);

    this.files.set(file, typeof text === "string" ? orFault(() => parseSchemaFile(file, text)) : text);
    const after = this.parsed(file);
    for (const [name, type] of after?.defines ?? []) addTo(this.#definitions, name, type);
    for (const name of after?.uses.keys() ?? []) addTo(this.#users, name, file);
  }

  parsed(file: string): SchemaFile | undefined {
    const found = this.files.get(file);
    return found instanceof Fault ? undefined : found;
  }

  /** Whether another file needs a type that this one defines. */
  isUsed(file: string): boolean {
    return [...(this.parsed(file)?.defines.keys() ?? [])].some((name) => this.#users.get(name)?.size);
  }

  /** These files, and those that use their types, however indirectly. */
  withUsers(files: Iterable<string>): Set<string> {
    const found = new Set(files);
    for (const file of found) {
      for (const name of this.parsed(file)?.defines.keys() ?? []) {
        for (const user of this.#users.get(name) ?? []) found.add(user);
      }
    }
    return found;
  }

  /** Finds every type that a file reaches. Undefined if there is no such file. */
  link(file: string): Schema | Fault | undefined {
    const parsed = this.files.get(file);
    return !parsed || parsed instanceof Fault ? parsed : orFault(() => this.#link(file, parsed));
  }

  #link(file: string, { root, defines, uses }: SchemaFile): Schema {
    const names = new Map(defines);
    for (const use of uses.values()) {
      const refuse = (message: string): Fault => new Fault(use.site, use.path, message);
      const reached: Type[] = [use];
      for (const each of reached) {
        if (each.kind === "reference" && names.has(each.name)) continue;
        const type = each.kind === "reference" ? this.#definitionOf(each, refuse) : each;
        if (isNamed(type)) {
          const known = names.get(type.name);
          if (known === type) continue;
          if (known && shapeOf(known) !== shapeOf(type)) throw refuse(definedTwice(known, type));
          if (!known) names.set(type.name, type);
        }
        for (const [part] of partsOf(type)) reached.push(part);
      }
    }
    return { file, root, names };
  }

  #definitionOf({ name, site }: Reference, refuse: (message: string) => Fault): Named {
    const local = this.parsed(site.file)?.defines.get(name);
    if (local) return local;
    const all = [...(this.#definitions.get(name) ?? [])];
    const wholeFiles = all.filter((type) => this.parsed(type.site.file)?.root === type);
    const [first, ...others] = wholeFiles.length > 0 ? wholeFiles : all;
    if (!first) throw refuse(`No valid file here defines the type ${name}. Check its spelling, case and namespace.`);
    const rival = others.find((other) => shapeOf(other) !== shapeOf(first));
    if (rival) throw refuse(definedTwice(first, rival));
    return first;
  }
}

function addTo<Item>(index: Map<string, Set<Item>>, name: string, item: Item): void {
  index.set(name, (index.get(name) ?? new Set<Item>()).add(item));
}

const definedTwice = (one: Named, other: Named): string =>
  `${one.name} is defined one way in ${one.site.file} and another in ${other.site.file}. Keep one definition.`;

/** Equal for two definitions that mean the same. The named types inside them are compared in their own turn. */
function shapeOf(named: Named): string | undefined {
  const shape = (type: Type): unknown =>
    type !== named && "name" in type
      ? type.name
      : [type.kind, type.logical, partsOf(type).map(([part]) => shape(part))];
  const fields =
    named.kind === "record" &&
    named.fields.map(({ name, aliases, source }) => ({ name, aliases, default: source.default }));
  return stringify([
    shape(named),
    named.aliases,
    fields,
    named.source.symbols,
    named.source.default,
    named.source.size,
  ]);
}
