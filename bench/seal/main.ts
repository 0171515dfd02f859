// Sealing beside pyHanko, sealing as pages grow, and the largest file through the whole stack.
// Usage: npm run bench:seal [-- FOLDER_OF_PDFS]
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { listInputs } from "../../cli/files.js";
import { table } from "../../cli/output.js";
import { packageFile } from "../../cli/package.js";
import { createDevelopmentPkcs12, inspectPdf } from "../../lib/seal/index.js";
import { save } from "../scratch.js";
import { median, verdict, withStack } from "../stack.js";
import { measureLargest } from "./largest.js";
import { installPyHanko, PYHANKO_VERSION } from "./pyhanko.js";
import { textPdf } from "./samples.js";

const ROUNDS = 3;
const TURNS = 9;
const WARM_UP_SECONDS = 15;

const p12 = save("key.p12", createDevelopmentPkcs12());
const OWN = [process.execPath, fileURLToPath(new URL("./own.js", import.meta.url)), p12];
const PEER = [await installPyHanko(), "-W", "ignore", packageFile("bench/seal/peer.py"), p12];

/** So that Node's collector and compiler threads get no other. */
const ONE_CORE = ["--cpu-list", "0"];

const onOneCore = (...command: string[]): unknown =>
  JSON.parse(execFileSync("taskset", [...ONE_CORE, ...command], { encoding: "utf8", stdio: "pipe" }));

async function takenByBoth(folder: string): Promise<string[]> {
  const paths: string[] = [];
  for (const { path } of await listInputs([folder], undefined)) {
    const inspected = await inspectPdf(readFileSync(path));
    if (inspected.ok && inspected.value.signatures.length === 0) paths.push(path);
  }
  const accepted = onOneCore(...PEER, "accepts", ...paths) as boolean[];
  return paths.filter((_, index) => accepted[index]);
}

function startOnOneCore(...command: string[]): { rate(seconds: number): Promise<number>; stop(): void } {
  const child = spawn("taskset", [...ONE_CORE, ...command], { stdio: ["pipe", "pipe", "ignore"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async rate(seconds) {
      child.stdin.write(`${seconds}\n`);
      return Number((await lines.next()).value);
    },
    stop: () => child.stdin.end(),
  };
}

/** In short turns, so that a machine whose speed drifts slows both alike. */
async function beside(title: string, paths: string[]): Promise<string[]> {
  const [own, peer] = [startOnOneCore(...OWN, "rate", ...paths), startOnOneCore(...PEER, "rate", ...paths)];
  await own.rate(WARM_UP_SECONDS);
  await peer.rate(WARM_UP_SECONDS);
  const turns: { own: number; peer: number }[] = [];
  while (turns.length < TURNS) turns.push({ own: await own.rate(1), peer: await peer.rate(1) });
  for (const side of [own, peer]) side.stop();
  const ratio = median(turns.map((turn) => turn.own / turn.peer));
  const rates = (["own", "peer"] as const).map((side) => median(turns.map((turn) => turn[side])).toFixed(1));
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
    await beside("The sample letter", [packageFile("examples/oficio.pdf")]),
    await beside("10 pages", [save("10.pdf", await textPdf(10))]),
    await beside("100 pages", [save("100.pdf", await textPdf(100))]),
    ...(folder ? [await beside(`${real.length} files from the folder`, real)] : []),
  ]),
);
const sizes = [await growth(100), await growth(1_000), await growth(10_000)];
console.log(`\n${table([["Pages", "ms", "ms a page", "MB more at the peak", "kB a page"], ...sizes])}\n`);
await withStack([], measureLargest);
