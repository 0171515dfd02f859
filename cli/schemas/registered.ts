import pLimit from "p-limit";
import type { Version } from "../../lib/avro/compatibility.js";
import { Fault } from "../../lib/avro/fault.js";
import { Library } from "../../lib/avro/library.js";
import { Registry, type SubjectVersion } from "../../lib/streaming/codecs/registry.js";
import { Failure } from "../failure.js";
import type { Baseline } from "./baseline.js";
import { stemOf } from "./catalogue.js";
import type { Folder } from "./folder.js";

/** For subjects, so that a large folder does not flood the registry. */
export const fewAtOnce = pLimit(8);

export const subjectOf = (topic: string): string => `${topic}-value`;

/** A registry holds other teams' subjects too, so none of them counts as deleted. */
export async function registryBaseline({ catalogue, schemas }: Folder, url: string): Promise<Baseline> {
  const registry = new Registry(url);
  const subjects = new Set(await registry.subjects());
  const topics: { name: string; schema?: string }[] =
    catalogue?.value.topics ?? [...schemas.keys()].map((schema) => ({ name: stemOf(schema), schema }));
  const versions = new Map<string, Version[]>();
  await fewAtOnce.map(topics, async ({ name, schema: file }) => {
    if (!file || !subjects.has(subjectOf(name))) return;
    const found = await registeredVersions(registry, subjectOf(name));
    versions.set(file, (versions.get(file) ?? []).concat(found));
  });
  return { name: registry.address, versions, deletedFiles: [], deletedTopics: [] };
}

/** Every version that a subject has, oldest first. */
export async function registeredVersions(registry: Registry, subject: string): Promise<Version[]> {
  const latest = await registry.version(subject, "latest");
  const versions: Version[] = [];
  for (let number = 1; latest && number <= latest.version; number++) {
    const found = number === latest.version ? latest : await registry.version(subject, number);
    if (found) versions.push(await linked(registry, `${subject} version ${number}`, found));
  }
  return versions;
}

async function linked(registry: Registry, label: string, version: SubjectVersion): Promise<Version> {
  const { schemaType = "AVRO" } = version;
  if (schemaType !== "AVRO") throw new Failure(`In the registry, ${label} is ${schemaType}, not Avro.`, 1);

  const library = new Library();
  const parts = new Map([[label, version]]);
  for (const [name, { schema, references }] of parts) {
    library.set(name, schema);
    for (const reference of references ?? []) {
      const key = `${reference.subject} version ${reference.version}`;
      const part = parts.get(key) ?? (await registry.version(reference.subject, reference.version));
      if (part) parts.set(key, part);
    }
  }
  const schema = library.link(label);
  if (!schema || schema instanceof Fault)
    throw new Failure(`In the registry, ${label} is not valid. ${schema?.message}`);
  return { label, schema };
}
