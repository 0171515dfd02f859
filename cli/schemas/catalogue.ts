import { posix } from "node:path";
import { z } from "zod";
import { parseYamlFile, type YamlFile } from "../../domain/yaml-file.js";
import { Fault, WHOLE_FILE } from "../../lib/avro/fault.js";
import type { Library } from "../../lib/avro/library.js";
import { invalid, type Problem, problemAt } from "../../lib/avro/problem.js";
import { err, type Result } from "../../lib/result.js";
import { CATALOGUE } from "./files.js";

const text = z.string().trim();
const file = text.transform((typed) => posix.normalize(typed.replaceAll("\\", "/")));
export const TOPIC_NAME = /^[\w.-]{1,249}$/;

const Entry = z.strictObject({
  name: text.regex(TOPIC_NAME, "A topic's name has only letters, digits and . _ -"),
  schema: file.optional(),
  owner: text.optional(),
  key: text.optional(),
  doc: text.optional(),
  partitions: text
    .regex(/^[1-9]\d{0,5}$/, "Must be a whole number above zero.")
    .transform(Number)
    .optional(),
  groups: z.array(text).default([]),
});

const CatalogueFile = z.strictObject({
  title: text.default("Events"),
  version: text.default("1"),
  doc: text.optional(),
  headers: z.record(text, text).default({}),
  topics: z.array(Entry).optional(),
  retired: z.array(file).default([]),
});

export type Catalogue = z.output<typeof CatalogueFile>;
export type TopicEntry = z.output<typeof Entry>;

function repeatedTopics({ topics = [] }: Catalogue): { path: PropertyKey[]; message: string }[] {
  const last = new Map(topics.map(({ name }, index) => [name, index]));
  return topics.flatMap(({ name }, index) =>
    last.get(name) === index ? [] : { path: ["topics", index, "name"], message: `${name} is listed twice.` },
  );
}

const atLine = (line: number, path: string, rule: string, reason: string): Problem =>
  problemAt({ file: CATALOGUE, line, column: 1 }, path, rule, reason);

/** A folder with no catalogue has an empty one. */
export function parseCatalogue(source: string | Fault = "{}"): Result<YamlFile<Catalogue>, Problem[]> {
  if (source instanceof Fault) return err([invalid(source)]);
  const parsed = parseYamlFile(source, CatalogueFile, repeatedTopics);
  return parsed.ok
    ? parsed
    : err(parsed.error.map(({ line, message }) => atLine(line, WHOLE_FILE, "invalid", message)));
}

/** The house rule: every topic has a schema, an owner and a key. */
export function incompleteTopics({ value, lineOf }: YamlFile<Catalogue>, library: Library): Problem[] {
  return (value.topics ?? []).flatMap(({ name, schema, owner, key }, index) => {
    const reasons = [
      !schema && 'The topic has no "schema". Name its .avsc file.',
      schema && !library.files.has(schema) && `The topic's schema, ${schema}, is not in this folder. Correct the name.`,
      !owner && 'The topic has no "owner". Name the team or service that writes it.',
      !key && 'The topic has no "key". Say what its messages are keyed by, which decides their order.',
    ];
    return reasons.flatMap((reason) => (reason ? atLine(lineOf(["topics", index]), name, "catalogue", reason) : []));
  });
}

export const stemOf = (file: string): string => posix.basename(file).replace(/(-value)?\.avsc$/i, "");

/** Where no topics are listed, each file whose types no other file uses is one, named after it. */
export function topicsOf(catalogue: Catalogue, library: Library): TopicEntry[] {
  return (
    catalogue.topics ??
    [...library.files.keys()]
      .filter((each) => !library.isUsed(each))
      .map((schema) => ({ name: stemOf(schema), schema, groups: [] }))
  );
}
