// Sealing beside pyHanko, sealing as pages grow, and the largest file through the whole stack.
// Usage: npm run bench:seal [-- FOLDER_OF_PDFS]
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { listInputs } from "../../cli/files.js";
import { table } from "../../cli/output.js";
import { packageFile } from "../../cli/package.js";
import { createDevelopmentPkcs12, inspectPdf } from "../../lib/seal/index.js";
import { median, verdict, withStack } from "../stack.js";
import { measureLargest } from "./largest.js";
import { installPyHanko, PYHANKO_VERSION } from "./pyhanko.js";
import { textPdf } from "./samples.js";

const ROUNDS = 3;
const SECONDS = "5";

const scratch = mkdtempSync(join(tmpdir(), "lacre-bench-"));
process.once("exit", () => rmSync(scratch, { recursive: true }));

function save(name: string, bytes: Uint8Array): string {
  writeFileSync(join(scratch, name), bytes);
  return join(scratch, name);
}

const p12 = save("key.p12", createDevelopmentPkcs12());
const OWN = [process.execPath, fileURLToPath(new URL("./own.js", import.meta.url)), p12];
const PEER = [await installPyHanko(), "-W", "ignore", packageFile("bench/seal/peer.py"), p12];

/** Held to one core, so that Node's collector and compiler threads get no other. */
const onOneCore = (...command: string[]): unknown =>
  JSON.parse(execFileSync("taskset", ["--cpu-list", "0", ...command], { encoding: "utf8", stdio: "pipe" }));

async function takenByBoth(folder: string): Promise<string[]> {
  const paths: string[] = [];
  for (const { path } of await listInputs([folder], undefined)) {
    const inspected = await inspectPdf(readFileSync(path));
    if (inspected.ok && inspected.value.signatures.length === 0) paths.push(path);
  }
  const accepted = onOneCore(...PEER, "accepts", ...paths) as boolean[];
  return paths.filter((_, index) => accepted[index]);
}

function beside(title: string, paths: string[]): string[] {
  const rounds = Array.from({ length: ROUNDS }, () => ({
    own: Number(onOneCore(...OWN, SECONDS, ...paths)),
    peer: Number(onOneCore(...PEER, SECONDS, ...paths)),
  }));
  const ratio = median(rounds.map(({ own, peer }) => own / peer));
  const rates = (["own", "peer"] as const).map((side) => rounds.map((round) => round[side].toFixed(1)).join(", "));
  return [title, ...rates, `${ratio.toFixed(2)}× (target 3×: ${verdict(ratio >= 3)})`];
}

async function growth(pages: number): Promise<string[]> {
  const path = save("growth.pdf", await textPdf(pages));
  const rounds = Array.from({ length: ROUNDS }, () => onOneCore(...OWN, "once", path) as { ms: number; kb: number });
  const [ms, kb] = [median(rounds.map((round) => round.ms)), median(rounds.map((round) => round.kb))];
  return [`${pages}`, ms.toFixed(0), (ms / pages).toFixed(2), (kb / 1024).toFixed(1), (kb / pages).toFixed(1)];
}

const [, , folder] = process.argv;
console.log(`${cpus()[0]?.model ?? "unknown processor"}, Node ${process.version}, pyHanko ${PYHANKO_VERSION}\n`);
const real = folder ? await takenByBoth(folder) : [];
console.log(
  table([
    ["Documents a second, one core", "Lacre", "pyHanko", "Median ratio"],
    beside("The sample letter", [packageFile("examples/oficio.pdf")]),
    beside("10 pages", [save("10.pdf", await textPdf(10))]),
    beside("100 pages", [save("100.pdf", await textPdf(100))]),
    ...(folder ? [beside(`${real.length} files from the folder`, real)] : []),
  ]),
);
const sizes = [await growth(100), await growth(1_000), await growth(10_000)];
console.log(`\n${table([["Pages", "ms", "ms a page", "MB more at the peak", "kB a page"], ...sizes])}\n`);
await withStack([], measureLargest);
