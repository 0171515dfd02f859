// How much longer `lacre schemas check` takes for 500 schemas than for one, as a whole command.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { table } from "../cli/output.js";
import { packageFile } from "../cli/package.js";
import { median } from "./stack.js";

const MANY = 500;
const ROUNDS = 11;
const COMMITS = 3;

const field = (name: string, type: unknown, fallback?: unknown): object => ({
  name,
  type,
  doc: `The ${name}.`,
  default: fallback,
});

/** It gains a field with each version. */
const schemaOf = (n: number, version: number): object => ({
  type: "record",
  name: `Event${n}`,
  namespace: `shop.area${n}`,
  fields: [
    field("id", { type: "string", logicalType: "uuid" }),
    field("at", { type: "long", logicalType: "timestamp-millis" }),
    field("status", { type: "enum", name: "Status", symbols: ["UNKNOWN", "OPEN", "PAID"], default: "UNKNOWN" }),
    field("items", {
      type: "array",
      items: { type: "record", name: "Item", fields: [field("sku", "string"), field("cents", "long")] },
    }),
    field("labels", { type: "map", values: "string" }),
    ...Array.from({ length: 10 + version }, (_, index) => field(`extra${index}`, ["null", "string"], null)),
  ],
});

function writeSchemas(folder: string, count: number, version: number): void {
  mkdirSync(folder, { recursive: true });
  for (let n = 0; n < count; n++) {
    writeFileSync(join(folder, `event-${n}.avsc`), JSON.stringify(schemaOf(n, version), null, 2));
  }
}

/** Every file has changed in every commit, and again since the last. */
function repositoryOf(root: string, count: number): string {
  const git = (...args: string[]): unknown =>
    execFileSync("git", ["-C", root, "-c", "user.name=Bench", "-c", "user.email=bench@example.org", ...args]);
  writeSchemas(join(root, "released"), count, COMMITS - 1);
  git("init", "--quiet");
  for (let version = 0; version < COMMITS; version++) {
    writeSchemas(join(root, "schemas"), count, version);
    git("add", "schemas");
    git("commit", "--quiet", "--no-gpg-sign", "--message", `Version ${version}`);
  }
  writeSchemas(join(root, "schemas"), count, COMMITS);
  return root;
}

function checkMs(cwd: string, against: string, expected: number): number {
  const started = performance.now();
  const args = [packageFile("bin/lacre.js"), "schemas", "check", "schemas", "--against", against, "--json"];
  const output = execFileSync(process.execPath, args, { cwd, encoding: "utf8" });
  const elapsed = performance.now() - started;
  const { compared } = JSON.parse(output) as { compared: number };
  if (compared !== expected) throw new Error(`Compared ${compared} versions, not ${expected}.`);
  return elapsed;
}

const scratch = mkdtempSync(join(tmpdir(), "lacre-bench-"));
process.once("exit", () => rmSync(scratch, { recursive: true }));
const [one, many] = [repositoryOf(join(scratch, "one"), 1), repositoryOf(join(scratch, "many"), MANY)];

const cases = [
  { name: "A folder", against: "released", versions: 1 },
  { name: "Git, 1 version of each", against: `HEAD~${COMMITS - 1}`, versions: 1 },
  { name: `Git, ${COMMITS} versions of each`, against: "HEAD", versions: COMMITS },
];
const rows = cases.map(({ name, against, versions }) => {
  const rounds = Array.from({ length: ROUNDS }, () => ({
    small: checkMs(one, against, versions),
    large: checkMs(many, against, versions * MANY),
  }));
  const [small, large] = [median(rounds.map((each) => each.small)), median(rounds.map((each) => each.large))];
  return [name, `${small.toFixed(0)} ms`, `${large.toFixed(0)} ms`, `${(large / small).toFixed(2)}×`, "≤ 3×"];
});
console.log(table([["Against", "1 schema", `${MANY} schemas`, "Ratio", "Target"], ...rows]));
