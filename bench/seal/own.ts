// Lacre in a process of its own, as peer.py is: for each number of seconds on stdin, it prints its rate over them.
// In the mode "once" it seals one file, and prints what that took.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { createSigner, readPkcs12, sealPdf } from "../../lib/seal/index.js";
import { content } from "../content.js";
import { timed } from "../stack.js";
import { textPdf } from "./samples.js";

const [, , p12 = "", mode, ...paths] = process.argv;
const files = paths.map((path) => readFileSync(path));
const signer = createSigner(readPkcs12(readFileSync(p12), ""));

async function sealAll(some: Uint8Array[]): Promise<void> {
  for (const file of some) {
    const sealed = await sealPdf(file, content, signer);
    if (!sealed.ok) throw new Error(sealed.error.detail);
  }
}

async function rate(seconds: number): Promise<number> {
  let [elapsed, done] = [0, 0];
  for (; elapsed < seconds; done += files.length) elapsed += await timed(() => sealAll(files));
  return done / elapsed;
}

if (mode === "once") {
  await sealAll(Array<Uint8Array>(20).fill(await textPdf(10)));
  const before = process.resourceUsage().maxRSS;
  const ms = 1000 * (await timed(() => sealAll(files)));
  console.log(JSON.stringify({ ms, kb: process.resourceUsage().maxRSS - before }));
} else {
  for await (const line of createInterface(process.stdin)) console.log(await rate(Number(line)));
}
