import { workerData } from "node:worker_threads";
import { Tinypool } from "tinypool";
import { createSigner } from "./cms.js";
import type { Credential } from "./credential.js";
import { inspectPdf, type SealContent, sealPdf } from "./seal.js";
import { typeface } from "./typeface.js";

// Tinypool puts its own data first.
const [, { credential }] = workerData as [unknown, { credential: Credential | undefined }];
const signer = credential && createSigner(credential);

export function warm(): void {
  if (!signer) return;
  typeface("regular");
  typeface("bold");
}

export const inspect = inspectPdf;

export async function seal(job: { original: Uint8Array; content: SealContent }): Promise<unknown> {
  if (!signer) throw new Error("This pool was made without a credential, so it can only inspect.");
  const result = await sealPdf(job.original, job.content, signer);
  if (!result.ok) return result;
  // Handing the buffer over spares a copy of the whole file.
  return Tinypool.move({
    [Tinypool.transferableSymbol]: result.value.bytes.buffer,
    [Tinypool.valueSymbol]: result,
  } as never);
}
