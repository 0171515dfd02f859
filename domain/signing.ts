import type { Position } from "./access.js";

export const ANSWERS = ["sign", "refuse"] as const;
export type Answer = (typeof ANSWERS)[number];

/** Someone whose signature a capture asks for. */
export interface Signer {
  user: string;
  /** Until they answer, the role that they were asked in, if any. Then, the one that they answered in. */
  role: string | null;
  answer: Answer | null;
  at: string | null;
  /** Of the file that they answered about. */
  sha256?: string;
  reason?: string;
}

export const whoSigned = <Each extends Pick<Signer, "answer">>(signers: Each[]): Each[] =>
  signers.filter(({ answer }) => answer === "sign");

export function signingOutcome(signers: Signer[]): "waiting" | "seal" | "all_signers_refused" {
  if (signers.some(({ answer }) => answer === null)) return "waiting";
  return signers.length > 0 && whoSigned(signers).length === 0 ? "all_signers_refused" : "seal";
}

/** A capture is seen by whoever requested it, and by those asked to sign it until they refuse. */
export const maySee = (userId: string, requesterId: string, signers: Signer[]): boolean =>
  userId === requesterId || signers.some(({ user, answer }) => user === userId && answer !== "refuse");

/** Who may replace or annul a document. */
export const isAuthor = (userId: string, capturerId: string, signers: Signer[]): boolean =>
  userId === capturerId || whoSigned(signers).some(({ user }) => user === userId);

/** Of someone's active roles, the nearest to the capture: in its unit, else in its agency, else the first. */
export function nearestRole(roles: (Position & { id: string })[], capture: Position | null): string | null {
  const inUnit = roles.find(({ unitId }) => unitId === capture?.unitId);
  return (inUnit ?? roles.find(({ agencyId }) => agencyId === capture?.agencyId) ?? roles[0])?.id ?? null;
}
