import { type Signer, whoSigned } from "./signing.js";

export const KINDS = ["born-digital", "scan"] as const;
export const LEGAL_VALUES = ["original", "authenticated-copy", "simple-copy"] as const;

export type Kind = (typeof KINDS)[number];
export type LegalValue = (typeof LEGAL_VALUES)[number];

/**
 * A seal or a timestamp proves integrity, not authorship: only a person's signature raises a file above a simple copy.
 * One that came in the file counts if it is intact and trusted, since anyone can make a certificate in any name.
 */
export function legalValueOf(
  kind: Kind,
  signers: Pick<Signer, "role" | "answer">[],
  embedded: { kind: string; intact: boolean; trusted: boolean }[],
): LegalValue {
  const signed = whoSigned(signers);
  if (kind === "scan") return signed.some(({ role }) => role !== null) ? "authenticated-copy" : "simple-copy";
  const cameSigned =
    embedded.every(({ intact }) => intact) && embedded.some((each) => each.kind === "signature" && each.trusted);
  return signed.length > 0 || cameSigned ? "original" : "simple-copy";
}
