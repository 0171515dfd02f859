export const KINDS = ["born-digital", "scan"] as const;
export const LEGAL_VALUES = ["original", "authenticated-copy", "simple-copy"] as const;

export type Kind = (typeof KINDS)[number];
export type LegalValue = (typeof LEGAL_VALUES)[number];

/** Lacre's own signature proves integrity, not authorship: only a person's signature raises a file above a simple copy. */
export function legalValueOf(kind: Kind, signers: { role: string | null }[]): LegalValue {
  if (kind === "born-digital") return signers.length > 0 ? "original" : "simple-copy";
  return signers.some((signer) => signer.role !== null) ? "authenticated-copy" : "simple-copy";
}
