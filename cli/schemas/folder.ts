import type { YamlFile } from "../../domain/yaml-file.js";
import { wrongDefaults } from "../../lib/avro/defaults.js";
import { Fault } from "../../lib/avro/fault.js";
import { Library } from "../../lib/avro/library.js";
import type { Schema } from "../../lib/avro/model.js";
import { invalid } from "../../lib/avro/problem.js";
import { Failure } from "../failure.js";
import { type Catalogue, parseCatalogue, TOPIC_NAME, type TopicEntry, topicsOf } from "./catalogue.js";
import { CATALOGUE, isSchemaFile, readTexts, type Texts } from "./files.js";
import { Findings } from "./findings.js";

/** A folder of schemas as it is now. */
export interface Folder {
  path: string;
  texts: Texts;
  library: Library;
  /** Of each file that could be understood. */
  schemas: Map<string, Schema>;
  /** Undefined if it is not valid. */
  catalogue: YamlFile<Catalogue> | undefined;
  /** To begin with, what is not valid. */
  findings: Findings;
}

export type PublishedTopic = Omit<TopicEntry, "schema"> & { schema: Schema };

export function readFolder(path: string, except?: string): Folder {
  const texts = readTexts(path, except);
  const [library, schemas, findings] = [new Library(), new Map<string, Schema>(), new Findings(path)];
  for (const [file, text] of texts) if (isSchemaFile(file)) library.set(file, text);
  for (const file of library.files.keys()) {
    const schema = library.link(file);
    if (schema instanceof Fault) findings.add(file, [invalid(schema)]);
    else if (schema) {
      schemas.set(file, schema);
      findings.add(file, [...(library.parsed(file)?.flaws ?? []), ...wrongDefaults(schema)].map(invalid));
    }
  }
  const parsed = parseCatalogue(texts.get(CATALOGUE));
  if (!parsed.ok) findings.add(CATALOGUE, parsed.error);
  return { path, texts, library, schemas, findings, catalogue: parsed.ok ? parsed.value : undefined };
}

/** For work that needs all of a folder to be valid, and one schema for each topic. */
export function readTopics(path: string): { folder: Folder; catalogue: Catalogue; topics: PublishedTopic[] } {
  const folder = readFolder(path);
  const { catalogue, findings, library, schemas } = folder;
  if (!catalogue || findings.count > 0) throw new Failure(findings.asText(), 1);

  const topics = new Map<string, PublishedTopic>();
  for (const { schema: file, ...topic } of topicsOf(catalogue.value, library)) {
    const [schema, rival] = [schemas.get(file ?? ""), topics.get(topic.name)?.schema.file];
    const advice = `List the topics in ${CATALOGUE}.`;
    if (!schema) throw new Failure(`The topic ${topic.name} has no schema in ${path}. Correct ${CATALOGUE}.`, 1);
    if (!TOPIC_NAME.test(topic.name)) throw new Failure(`A topic cannot be named after ${file}. ${advice}`, 1);
    if (rival) throw new Failure(`${rival} and ${file} would both be the topic ${topic.name}. ${advice}`, 1);
    topics.set(topic.name, { ...topic, schema });
  }
  if (topics.size === 0) throw new Failure(`There is no topic in ${path}. List some in ${CATALOGUE}.`);
  return { folder, catalogue: catalogue.value, topics: [...topics.values()] };
}
