import { required } from "../../adapters/settings.js";
import type { Level } from "../../lib/avro/choices.js";
import { breakages } from "../../lib/avro/compatibility.js";
import { inline } from "../../lib/avro/inline.js";
import { type Compatibility, Registry } from "../../lib/streaming/codecs/registry.js";
import { Failure } from "../failure.js";
import { count, type JsonOption, report, table } from "../output.js";
import { applicationSettings } from "../settings.js";
import { folderOrDefault } from "./files.js";
import { readTopics } from "./folder.js";
import { fewAtOnce, registeredVersions, subjectOf } from "./registered.js";

interface Publication {
  subject: string;
  file: string;
  action: "new subject" | "new version" | "new level" | "unchanged";
  /** Null for a version that a dry run did not register. */
  id: number | null;
  level: Compatibility;
}

interface PublishOptions {
  level: Level;
  dryRun?: boolean;
}

export async function publish(
  dir: string | undefined,
  options: PublishOptions & JsonOption & { registry?: string },
): Promise<void> {
  const { dryRun = false } = options;
  const registry = new Registry(options.registry ?? required(applicationSettings(), "LACRE_REGISTRY_URL"));
  const subjects = await publishFolder(folderOrDefault(dir), registry, options);
  const made = subjects.filter(({ action }) => action !== "unchanged").length;
  const summary = made === 0 ? "nothing to change" : `${count(made, "change")} ${dryRun ? "would be made" : "made"}`;
  const lines = table(subjects.map(({ action, subject, level, id }) => [action, subject, level, id ? `id ${id}` : ""]));
  report(options, { dryRun, subjects }, `${lines}\n${registry.address}: ${summary}.`);
}

/** Registers nothing unless every schema passes. Safe to repeat. */
export async function publishFolder(path: string, registry: Registry, options: PublishOptions): Promise<Publication[]> {
  const { folder, topics } = readTopics(path);
  const level = `${options.level.toUpperCase()}_TRANSITIVE` as Compatibility;
  const subjects = new Set(await registry.subjects());

  const plan = await fewAtOnce.map(topics, async ({ name, schema }) => {
    const [subject, json] = [subjectOf(name), inline(schema)];
    const exists = subjects.has(subject);
    const id = (exists && (await registry.idOf(subject, json))) || null;
    if (exists && id === null) {
      folder.findings.add(schema.file, breakages(schema, await registeredVersions(registry, subject), options.level));
    }
    const relevel = exists && (await registry.levelOf(subject)) !== level;
    const action = !exists ? "new subject" : id === null ? "new version" : relevel ? "new level" : "unchanged";
    return { json, relevel, publication: { subject, file: schema.file, action, id, level } satisfies Publication };
  });
  if (folder.findings.count > 0) throw new Failure(`${folder.findings.asText()}\nNothing was published.`, 1);

  for (const { json, relevel, publication } of options.dryRun ? [] : plan) {
    // The level goes first, so that the registry holds the version to it too.
    if (relevel) await registry.setLevel(publication.subject, level);
    publication.id ??= await registry.register(publication.subject, json, level).catch((error: Error) => {
      throw "status" in error ? new Failure(`The registry refused ${publication.subject}: ${error.message}`, 1) : error;
    });
  }
  return plan.map(({ publication }) => publication);
}
