import type { Level } from "./choices.js";
import { describe, type Field, type Named, type Schema } from "./model.js";
import { type Problem, problemAt, rootPath } from "./problem.js";
import { type Mismatch, mismatches } from "./resolution.js";

export interface Version {
  /** Such as "commit 3f9a1c0". */
  label: string;
  schema: Schema;
}

/** Who would break if `schema` followed these versions, which come oldest first. Each problem is given once. */
export function breakages(schema: Schema, earlier: Version[], level: Level): Problem[] {
  const problems = new Map<string, Problem>();
  for (const { label, schema: old } of earlier) {
    const add = (mismatch: Mismatch, readerIsNew: boolean): void => {
      const { path, site } = mismatch.at[readerIsNew ? "reader" : "writer"];
      const who = readerIsNew ? "New readers cannot read old data" : "Old readers cannot read new data";
      const reason = `${who}: ${explain(mismatch, readerIsNew)}`;
      problems.set(`${path} ${reason}`, {
        ...problemAt(site, path || rootPath(schema), "compatibility", reason),
        breaks: readerIsNew ? "new readers" : "old readers",
        against: label,
      });
    };
    if (level !== "forward") for (const mismatch of mismatches(schema, old)) add(mismatch, true);
    if (level !== "backward") for (const mismatch of mismatches(old, schema)) add(mismatch, false);
  }
  return [...problems.values()];
}

const ADD_A_FIELD = "Keep the field as it was, and add another with a default.";

const listOf = (names: string[]): string => names.slice(0, 5).join(", ") + (names.length > 5 ? ", …" : "");

/** What changed, then the fix. */
function explain(mismatch: Mismatch, readerIsNew: boolean): string {
  const change = <Side>({ reader, writer }: { reader: Side; writer: Side }, words: (side: Side) => string): string =>
    `from ${words(readerIsNew ? writer : reader)} to ${words(readerIsNew ? reader : writer)}`;

  switch (mismatch.kind) {
    case "field":
      return readerIsNew ? explainNewField(mismatch.field, mismatch.unread) : explainLostField(mismatch.field);
    case "aliases": {
      const names = listOf(mismatch.matches.map(({ name }) => name));
      const fix = readerIsNew ? "Remove the alias." : "Give the added field another name.";
      return `through its aliases, ${mismatch.field.name} stands for several fields at once (${names}). ${fix}`;
    }
    case "type":
      return `the type changed ${change(mismatch, describe)}. ${ADD_A_FIELD}`;
    case "branch": {
      const branch = describe(mismatch.writer);
      return readerIsNew
        ? `the type no longer allows ${branch}. Put that branch back in the union.`
        : `the type now allows ${branch}, which they do not know. ${ADD_A_FIELD}`;
    }
    case "logical":
      return `the logical type changed ${change(mismatch, describe)}, so values would change meaning. ${ADD_A_FIELD}`;
    case "decimal": {
      const what = mismatch.reader.logical?.scale === mismatch.writer.logical?.scale ? "precision" : "scale";
      const effect = what === "scale" ? "the decimal point would move" : "some values would not fit";
      return `the decimal's ${what} changed ${change(mismatch, ({ logical }) => String(logical?.[what]))}, so ${effect}. ${ADD_A_FIELD}`;
    }
    case "size":
      return `the fixed's size changed ${change(mismatch, String)}. ${ADD_A_FIELD}`;
    case "name":
    case "namespace": {
      const fix = readerIsNew
        ? `, or add "aliases": ["${aliasFor(mismatch.writer)}"]`
        : ": an alias helps only new readers";
      return `the type's ${mismatch.kind} changed ${change(mismatch, ({ name }) => name)}. Change it back${fix}.`;
    }
    case "symbols": {
      const [name, symbols] = [describe(mismatch.reader), listOf(mismatch.missing)];
      return readerIsNew
        ? `the enum ${name} lost ${symbols}. Put that back, or give the enum a "default".`
        : `the enum ${name} gained ${symbols}, and their version has no "default" to read that as. ${ADD_A_FIELD}`;
    }
  }
}

/** An alias with no dot would take the type's own namespace. */
const aliasFor = ({ name }: Named): string => (name.includes(".") ? name : `.${name}`);

function explainNewField({ name }: Field, [renamed, ...others]: Field[]): string {
  const alias =
    renamed && others.length === 0 ? `, or, if it is ${renamed.name} renamed, "aliases": ["${renamed.name}"]` : "";
  return `the field ${name} is new and has no default. Give it a "default"${alias}.`;
}

const explainLostField = ({ name }: Field): string =>
  `the field ${name} is gone, and their version has no default for it. Keep the field, and go on writing it.`;
