import type { Rule } from "./choices.js";
import type { Site } from "./fault.js";
import { isObject, type Json } from "./json.js";
import { docOf, fieldPath, hasDefault, type Schema, typesWithin } from "./model.js";
import { type Problem, problemAt, rootPath } from "./problem.js";

const AVRO_KEYS = new Set(["type", "name", "doc", "default", "fields", "symbols"]);
const PERSONAL = /^(x|is)?(pii|personal|personaldata)$/;
const TAG_LISTS = /^(x|confluent)?(tags|classification|sensitivity)$/;

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");

/** The attribute that marks something as personal data, in any of the usual spellings. */
function personalMark(source: Json): string | undefined {
  return Object.entries(isObject(source) ? source : {}).find(([key, value]) => {
    if (AVRO_KEYS.has(key)) return false;
    const words = [value].flat().flatMap((each) => (typeof each === "string" ? lettersOf(each) : []));
    if (PERSONAL.test(lettersOf(key))) return Boolean(value) && !words.some((word) => /^(false|no|none)$/.test(word));
    return TAG_LISTS.test(lettersOf(key)) && words.some((word) => PERSONAL.test(word));
  })?.[0];
}

/** The house rules that a schema's own file breaks. A type from another file is judged there. */
export function brokenRules(schema: Schema): Problem[] {
  const problems: Problem[] = [];
  const add = (site: Site, path: string, rule: Rule, reason: string): void =>
    void problems.push(problemAt(site, path || rootPath(schema), rule, reason));
  const checkMark = ({ site, source }: { site: Site; source: Json }, path: string): void => {
    const mark = personalMark(source);
    const fix = "Send an id, and keep the data where it can be erased.";
    if (mark)
      add(site, path, "personal-data", `It is marked as personal data ("${mark}"), which a topic cannot erase. ${fix}`);
  };

  for (const [type, path] of typesWithin(schema.root)) {
    checkMark(type, path);
    if (type.kind === "enum" && !hasDefault(type)) {
      const fix = 'Add a symbol such as UNKNOWN, and name it as the enum\'s "default".';
      add(
        type.site,
        path,
        "enum-default",
        `The enum has no default, so a later symbol would break its readers. ${fix}`,
      );
    }
    if (type.kind === "bytes" && type.logical?.name !== "decimal") {
      add(
        type.site,
        path,
        "bytes",
        "It holds bytes, which no schema describes. Store the content, and send a reference.",
      );
    }
    for (const field of type.kind === "record" ? type.fields : []) {
      checkMark(field, fieldPath(path, field.name));
      if (!docOf(field))
        add(field.site, fieldPath(path, field.name), "doc", 'The field has no "doc". Say what it means.');
    }
  }
  return problems;
}
