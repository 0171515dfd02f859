import { ok, type Result } from "../result.js";
import { digestOfAll } from "./cms/signed-data.js";
import type { Signer } from "./cms/signer.js";
import type { Copy, SealContent } from "./draft.js";
import { fileOf, type SealedFile } from "./finish.js";
import type { Refusal } from "./refusal.js";
import { runHere, type RunStep } from "./steps.js";
import type { EmbeddedSignature, Verification } from "./verify/verify.js";

/** The words to write, or a function that gives them for the signatures that the original turns out to have. */
export type Wording = SealContent | ((signatures: EmbeddedSignature[]) => SealContent);

export interface TrustOptions {
  /** The certificates that embedded signatures are trusted under, in DER. Default: none. */
  roots?: Uint8Array[];
}

export interface Sealed extends SealedFile {
  /** The stamped copy of an original that was signed. Of any other, the sealed copy is the stamped one. */
  print?: SealedFile;
  /** The original's. */
  signatures: EmbeddedSignature[];
}

/**
 * Stamps every page, appends the metadata page and signs the whole. A signed original is only added to, and the
 * stamps go on a second copy. It keeps the calling thread busy: see `SealPool`.
 */
export const sealPdf = (
  original: Uint8Array,
  wording: Wording,
  signer: Signer,
  options: TrustOptions = {},
): Promise<Result<Sealed, Refusal>> => sealWith(runHere, original, wording, signer, options);

/** Makes every check of the original that `sealPdf` makes, and writes nothing. */
export const inspectPdf = (
  original: Uint8Array,
  { roots = [] }: TrustOptions = {},
): Promise<Result<Verification, Refusal>> => runHere("inspect", { original, roots });

/** Checks each signature of any PDF, and what was done to the file after it. */
export const verifyPdf = (
  file: Uint8Array,
  { roots = [] }: TrustOptions = {},
): Promise<Result<Verification, Refusal>> => runHere("verify", { file, roots });

/** The signer is called here, between the steps, so no thread waits on a timestamp server or holds a key. */
export async function sealWith(
  run: RunStep,
  original: Uint8Array,
  wording: Wording,
  signer: Signer,
  { roots = [] }: TrustOptions,
): Promise<Result<Sealed, Refusal>> {
  const room = { bytes: signer.maxBytes, certificatesSha256: digestOfAll(signer.certificates) };

  async function sign(copy: Copy, earlier: EmbeddedSignature[]): Promise<Result<SealedFile, Refusal>> {
    const signature = await signer.sign(copy.digest);
    if (signature.length > signer.maxBytes)
      throw new Error("The signature is longer than its signer said it would be.");
    return run("finish", { copy, signature: new Uint8Array(signature), earlier });
  }

  async function attempt(signatures?: EmbeddedSignature[]): Promise<Result<Sealed, Refusal>> {
    const content = typeof wording === "function" ? wording(signatures ?? []) : wording;
    const drafted = await run("draft", { original, content, room, roots, signatures });
    if (!drafted.ok) return drafted;
    if ("signatures" in drafted.value) return attempt(drafted.value.signatures);

    const { appended, originalPages } = drafted.value;
    const stamped = await sign(drafted.value.stamped, []);
    if (!stamped.ok) return stamped;
    if (!signatures) return ok({ ...stamped.value, signatures: [] });
    const sealed = appended ? await sign(appended, signatures) : ok(fileOf(original, originalPages));
    return sealed.ok ? ok({ ...sealed.value, print: stamped.value, signatures }) : sealed;
  }

  return attempt();
}
