import { createHash } from "node:crypto";
import type { Copy } from "./draft.js";
import { damaged } from "./refusal.js";
import { Revision } from "./revisions/revision.js";
import { fillGap } from "./signature.js";
import { type EmbeddedSignature, verifyRevision } from "./verify/verify.js";

export interface SealedFile {
  bytes: Uint8Array;
  sha256: string;
  pages: number;
}

export interface FinishJob {
  copy: Copy;
  signature: Uint8Array;
  /** Those that the copy had before this one. */
  earlier: EmbeddedSignature[];
}

export const fileOf = (bytes: Uint8Array, pages: number): SealedFile => ({
  bytes,
  sha256: createHash("sha256").update(bytes).digest("hex"),
  pages,
});

/** Puts the signature in, then opens the result as a viewer would, and checks its pages and all its signatures. */
export function finish({ copy, signature, earlier }: FinishJob): SealedFile {
  const { bytes } = copy;
  fillGap(copy, signature);
  const { pages, signatures } = verifyRevision(
    new Revision(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)),
    [],
  );
  const seal = signatures.pop();
  const kept =
    signatures.length === earlier.length && earlier.every(({ intact }, index) => !intact || signatures[index]?.intact);
  if (pages !== copy.pages || !kept || seal?.coveredBytes !== bytes.length) {
    throw damaged("once sealed, it does not open with the same pages and signatures");
  }
  if (!seal.intact) throw new Error("The signer's signature does not verify. Is its key the certificate's?");
  return fileOf(bytes, pages);
}
