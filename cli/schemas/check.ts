import { type Level, type Rule, RULES } from "../../lib/avro/choices.js";
import { breakages } from "../../lib/avro/compatibility.js";
import { startOf, WHOLE_FILE } from "../../lib/avro/fault.js";
import { problemAt } from "../../lib/avro/problem.js";
import { brokenRules } from "../../lib/avro/rules.js";
import { Failure } from "../failure.js";
import { count, type JsonOption, report } from "../output.js";
import { type Baseline, folderBaseline, gitBaseline, isFolder } from "./baseline.js";
import { incompleteTopics } from "./catalogue.js";
import { CATALOGUE, folderOrDefault } from "./files.js";
import { type Folder, readFolder } from "./folder.js";

interface CheckOptions extends JsonOption {
  against?: string;
  since?: string;
  registry?: string;
  level: Level;
  rules: boolean;
  skipRule?: Rule[];
  format?: "text" | "github";
}

export async function check(dir: string | undefined, options: CheckOptions): Promise<void> {
  const { level, against, skipRule = [] } = options;
  const folder = readFolder(folderOrDefault(dir), against);
  const { schemas, findings } = folder;
  const baselines = await baselinesFor(folder, options);

  let compared = 0;
  for (const [file, schema] of schemas) {
    const earlier = baselines.flatMap(({ versions }) => versions.get(file) ?? []);
    findings.add(file, breakages(schema, earlier, level));
    compared += earlier.length;
  }
  for (const baseline of baselines) findDeletions(folder, baseline);
  if (options.rules) applyRules(folder, new Set(RULES.filter((rule) => !skipRule.includes(rule))));

  const names = baselines.map(({ name }) => name).join(" and ");
  const basis = names
    ? `compared at level ${level} with ${count(compared, "earlier version")} in ${names}`
    : "compared with nothing (give --against or --registry)";
  const verdict = findings.count > 0 ? count(findings.count, "problem") : "no problems";
  const problems =
    options.format === "github" ? findings.asAnnotations(process.env.GITHUB_WORKSPACE ?? ".") : findings.asText();
  const summary = `${count(folder.library.files.size, "schema")}, ${basis}: ${verdict}.`;
  report(options, { subjects: findings.subjects(), level, compared }, `${problems}\n${summary}`.trimStart());
  if (findings.count > 0) process.exitCode = 1;
}

async function baselinesFor(folder: Folder, { against, since, registry }: CheckOptions): Promise<Baseline[]> {
  const baselines: (Baseline | undefined)[] = [];
  if (against && isFolder(against)) {
    if (since) throw new Failure(`--since needs a git ref, and ${against} is a folder.`);
    baselines.push(folderBaseline(folder, against));
  } else if (against || since || !registry) baselines.push(gitBaseline(folder, against, since));
  // Loading the registry's client takes longer than checking a folder.
  if (registry) baselines.push(await (await import("./registered.js")).registryBaseline(folder, registry));
  return baselines.filter((baseline) => baseline !== undefined);
}

function findDeletions(
  { catalogue, findings }: Folder,
  { name: against, deletedFiles, deletedTopics }: Baseline,
): void {
  const retired = new Set(catalogue?.value.retired);
  const refuse = (file: string, path: string, what: string, name: string): void => {
    if (retired.has(name)) return;
    const fix = `Put it back or, once nobody reads it, list ${name} under "retired" in ${CATALOGUE}.`;
    const reason = `The ${what} was deleted, so its old readers have nothing to hold later changes to. ${fix}`;
    findings.add(file, [{ ...problemAt(startOf(file), path, "deleted", reason), breaks: "old readers", against }]);
  };
  for (const file of deletedFiles) refuse(file, WHOLE_FILE, "schema", file);
  for (const topic of deletedTopics) refuse(CATALOGUE, topic, "topic", topic);
}

function applyRules({ schemas, catalogue, library, findings }: Folder, rules: Set<string>): void {
  for (const [file, schema] of schemas)
    findings.add(
      file,
      brokenRules(schema).filter(({ rule }) => rules.has(rule)),
    );
  const incomplete = catalogue && rules.has("catalogue") ? incompleteTopics(catalogue, library) : [];
  if (incomplete.length > 0) findings.add(CATALOGUE, incomplete);
}
