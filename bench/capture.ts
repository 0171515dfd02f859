// Captures through the whole stack, beside a bare loop of the seal function on the same cores.
// Usage: npm run bench:capture [-- FOLDER_OF_PDFS]
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { availableParallelism, cpus } from "node:os";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { readSettings } from "../adapters/settings.js";
import { Storage, uploadKey } from "../adapters/storage.js";
import { listInputs } from "../cli/files.js";
import { table } from "../cli/output.js";
import { packageFile } from "../cli/package.js";
import type { LacreClient, Operation } from "../lib/client/index.js";
import { createDevelopmentPkcs12, createSigner, inspectPdf, readPkcs12, SealPool } from "../lib/seal/index.js";
import { content } from "./content.js";
import {
  type BenchStack,
  captureMs,
  clientOf,
  expectCompleted,
  median,
  percentile,
  sum,
  timed,
  verdict,
  withStack,
} from "./stack.js";

const E_DOCS_MS = 3_000;
const LATENCY_SAMPLES = 100;
const CAPTURES = 500;
const ROUNDS = 3;
const IN_FLIGHT = 16;
const THREADS = availableParallelism();
const p12 = createDevelopmentPkcs12();
const signer = createSigner(readPkcs12(p12, ""));

async function acceptedFiles(path: string): Promise<Buffer[]> {
  const files: Buffer[] = [];
  for (const input of await listInputs([path], undefined)) {
    const bytes = await readFile(input.path);
    if ((await inspectPdf(bytes)).ok) files.push(bytes);
  }
  return files;
}

function bareLoop(files: Buffer[]): { run(count: number): Promise<unknown>; close(): Promise<unknown> } {
  const next = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { files, next, p12 };
  const workers = Array.from(
    { length: THREADS },
    () => new Worker(new URL("./bare-seal.js", import.meta.url), { workerData }),
  );
  return {
    run(count) {
      next[0] = 0;
      for (const worker of workers) worker.postMessage(count);
      return Promise.all(workers.map((worker) => once(worker, "message")));
    },
    close: () => Promise.all(workers.map((worker) => worker.terminate())),
  };
}

/** The least that any capture must do, with no API, database or Kafka: read the upload, seal it, store both copies. */
async function sealAndStore(storage: Storage, pool: SealPool, uploadId: string): Promise<void> {
  const original = await storage.readUpload(uploadKey("demo", "clerk", uploadId));
  const sealed = original && (await pool.seal(original.bytes, content, signer));
  if (!original || !sealed?.ok) throw new Error("An upload could not be sealed.");
  const document = { tenantId: "demo", documentId: randomUUID() };
  await Promise.all([
    storage.putFile({ ...document, copy: "original", sha256: original.sha256 }, original.bytes),
    storage.putFile({ ...document, copy: "sealed", sha256: sealed.value.sha256 }, sealed.value.bytes),
  ]);
}

/** Dispatches as fast as the API answers, and returns when nothing is left unfinished. */
async function captureAll(client: LacreClient, uploads: string[]): Promise<Operation[]> {
  const operations = await pLimit(IN_FLIGHT).map(uploads, (uploadId) => client.capture({ uploadId, name: "Ofício" }));
  await client.waitFor(operations.at(-1)?.token ?? "");
  for (const state of ["queued", "processing"] as const) {
    for (;;) {
      const [unfinished] = (await client.operations({ state, limit: 1 })).items;
      if (!unfinished) break;
      await client.waitFor(unfinished.token);
    }
  }
  return operations;
}

async function measure(title: string, files: Buffer[], stack: BenchStack): Promise<void> {
  const client = clientOf(stack);
  const upload = (count: number): Promise<string[]> =>
    pLimit(4).map(Array.from({ length: count }), (_, index) =>
      client.upload(files[index % files.length] ?? Buffer.of()),
    );
  const bare = bareLoop(files);
  const [storage, pool] = [new Storage(readSettings(stack.env)), new SealPool()];
  const ceiling = (uploads: string[]): Promise<unknown> =>
    pLimit(IN_FLIGHT).map(uploads, (id) => sealAndStore(storage, pool, id));

  const warmUp = await upload(2 * CAPTURES);
  await bare.run(warmUp.length);
  await ceiling(warmUp);
  await captureAll(client, warmUp);

  const latencies: number[] = [];
  for (const uploadId of await upload(LATENCY_SAMPLES)) {
    // Long enough for the stack to fall idle, and uneven so as not to keep step with any of its polls.
    await setTimeout(50 + 100 * Math.random());
    latencies.push(await captureMs(client, uploadId));
  }

  const rounds: { bare: number; ceiling: number; stack: number; cpu: Record<string, number> }[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const uploads = await upload(CAPTURES);
    const bareSeconds = await timed(() => bare.run(CAPTURES));
    const ceilingSeconds = await timed(() => ceiling(uploads));
    const cpu = (): Record<string, number> => ({
      ...stack.cpu(),
      client: (process.cpuUsage().user + process.cpuUsage().system) / 1000,
    });
    const before = cpu();
    let operations: Operation[] = [];
    const seconds = await timed(async () => (operations = await captureAll(client, uploads)));
    const used = Object.entries(cpu()).map(([name, ms]) => [name, (ms - (before[name] ?? 0)) / CAPTURES] as const);
    rounds.push({
      bare: CAPTURES / bareSeconds,
      ceiling: CAPTURES / ceilingSeconds,
      stack: CAPTURES / seconds,
      cpu: Object.fromEntries(used),
    });
    await pLimit(4).map(operations, async ({ token }) => expectCompleted(await client.operation(token)));
  }
  await Promise.all([bare.close(), pool.close()]);

  const latency = median(latencies);
  const ratio = median(rounds.map((each) => each.stack / each.bare));
  const cpu = Object.keys(rounds[0]?.cpu ?? {}).map(
    (name) => [name, median(rounds.map((each) => each.cpu[name] ?? 0))] as const,
  );
  console.log(
    `\n${title}: ${files.length} PDF(s), ${(sum(files.map((file) => file.length)) / files.length / 1000).toFixed(0)} kB on average`,
  );
  console.log(
    table([
      [
        "Dispatch to completed, idle",
        `median ${latency.toFixed(0)} ms, p95 ${percentile(latencies, 0.95).toFixed(0)} ms`,
      ],
      [
        "  beside E-Docs' reported 3 s",
        `1/${(E_DOCS_MS / latency).toFixed(0)} (target 1/20: ${verdict(latency <= E_DOCS_MS / 20)})`,
      ],
      ["Captures a second", rounds.map((each) => each.stack.toFixed(0)).join(", ")],
      [`Bare seal loop, ${THREADS} threads`, rounds.map((each) => each.bare.toFixed(0)).join(", ")],
      ["  median ratio", `${ratio.toFixed(2)}× (target 0.5×: ${verdict(ratio >= 0.5)})`],
      ["Sealing and storage alone", rounds.map((each) => each.ceiling.toFixed(0)).join(", ")],
      ["  beside the bare loop", `${median(rounds.map((each) => each.ceiling / each.bare)).toFixed(2)}×`],
      ["Processor ms a capture", cpu.flatMap(([name, ms]) => (ms < 0.05 ? [] : `${name} ${ms.toFixed(1)}`)).join(", ")],
    ]),
  );
}

const [, , folder] = process.argv;
await withStack([], async (stack) => {
  console.log(`${THREADS} × ${cpus()[0]?.model ?? "unknown processor"}, Node ${process.version}`);
  await measure("The sample letter", await acceptedFiles(packageFile("examples/oficio.pdf")), stack);
  if (folder) await measure(folder, await acceptedFiles(folder), stack);
});
