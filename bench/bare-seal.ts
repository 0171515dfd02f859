// One thread of the bare loop: the seal function on files in memory.
import { parentPort, workerData } from "node:worker_threads";
import { createSigner, readPkcs12, sealPdf } from "../lib/seal/index.js";
import { content } from "./content.js";

const { files, p12, next } = workerData as { files: Uint8Array[]; p12: Uint8Array; next: Int32Array };
const signer = createSigner(readPkcs12(p12, ""));

/** The threads share one counter, so that none idles while another has files left. */
async function sealUpTo(count: number): Promise<void> {
  for (let index = Atomics.add(next, 0, 1); index < count; index = Atomics.add(next, 0, 1)) {
    const sealed = await sealPdf(files[index % files.length] ?? new Uint8Array(), content, signer);
    if (!sealed.ok) throw new Error(sealed.error.detail);
  }
  parentPort?.postMessage("done");
}

parentPort?.on("message", (count: number) => void sealUpTo(count));
