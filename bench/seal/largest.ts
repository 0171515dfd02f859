import { readFileSync } from "node:fs";
import { table } from "../../cli/output.js";
import { packageFile } from "../../cli/package.js";
import { type BenchStack, captureMs, clientOf, median, verdict } from "../stack.js";
import { scanPdf } from "./samples.js";

const LARGE_FILES = 3;

/** Three of the largest files at once, and small captures one after another until the first of them is done. */
export async function measureLargest(stack: BenchStack): Promise<void> {
  // Reading their text is another stage's work, in the same process.
  stack.lacre("group", "pause", "extract");
  const client = clientOf(stack);
  const small = await client.upload(readFileSync(packageFile("examples/oficio.pdf")));
  const idle: number[] = [];
  while (idle.length < 100) idle.push(await captureMs(client, small));

  const file = await scanPdf(250);
  const uploadId = await client.upload(file);
  const before = stack.memory("workers").now;
  const ended: number[] = [];
  const large = Array.from({ length: LARGE_FILES }, async () => ended.push(await captureMs(client, uploadId)));
  const behind: number[] = [];
  while (ended.length === 0)
    behind.push(await Promise.race([captureMs(client, small), Promise.all(large).then(() => 0)]));
  const first = stack.memory("workers").peak;
  await Promise.all(large);

  const times = (peak: number): string =>
    `${(peak / file.length).toFixed(1)}× its size, ${((peak - before) / file.length).toFixed(1)}× above idle`;
  const spread = (samples: number[]): string =>
    `median ${median(samples).toFixed(0)} ms, slowest ${Math.max(...samples).toFixed(0)} ms`;
  console.log(
    table([
      [
        `${LARGE_FILES} files of ${(file.length / 2 ** 20).toFixed(0)} MB ended after`,
        ended.map((ms) => `${(ms / 1000).toFixed(1)} s`).join(", "),
      ],
      ["The workers' peak, by the first", `${times(first)} (target 5×: ${verdict(first < 5 * file.length)})`],
      ["  by the last", times(stack.memory("workers").peak)],
      ["A small capture, idle", spread(idle.slice(50))],
      ["  behind them", `${spread(behind)}; ${behind.length} ended before the first large one`],
    ]),
  );
}
