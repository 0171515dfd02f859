import { userInfo } from "node:os";
import { storable } from "./logger.js";

export interface Accountable {
  /** Default: the user that this process runs as. */
  actor?: string;
  reason?: string;
}

/** Who and why, as they are recorded. */
export const accountOf = ({ actor, reason }: Accountable): { actor: string; reason: string | null } => ({
  actor: storable(actor?.trim() || processUser()),
  reason: storable(reason?.trim() ?? "") || null,
});

function processUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a number that has no account.
    return `uid ${process.getuid?.()}`;
  }
}
