import { backoff } from "../backoff.js";
import type { Delivery } from "./delivery.js";
import type { RetryPolicy } from "./options.js";
import type { Verdict } from "./outcome.js";

/** A parked row's next state. */
export interface Change {
  state: "waiting" | "due" | "dead" | "discarded" | "done";
  attempts: number;
  dueInMs?: number;
  error?: string;
  /** The attempt is only starting: the row stays leased and suspect, so that a crash leaves the attempt spent. */
  running?: boolean;
  /** The handler threw, which it may have done because the database was down. */
  thrown?: boolean;
}

export const CRASHED = "The process crashed while this message was being handled.";

/** What becomes of a message after an attempt. */
export function changeAfter(
  { attempts, discarded }: Pick<Delivery, "attempts" | "discarded">,
  verdict: Exclude<Verdict, { kind: "unavailable" }>,
  policy: RetryPolicy,
  now: number,
): Change {
  if (verdict.kind === "done") return { state: "done", attempts };
  if (verdict.kind === "postponed") return { state: "due", attempts, dueInMs: verdict.until.getTime() - now };

  const { error } = verdict;
  const spent = attempts + 1;
  const dueInMs = backoff(spent, policy.firstDelayMs, policy.maxDelayMs);
  if (discarded) return { state: "discarded", attempts: spent, dueInMs, error };
  if (verdict.kind === "rejected") return { state: "dead", attempts: spent, error };
  if (spent >= policy.attempts) return { state: "dead", attempts: spent, error, thrown: true };
  return { state: "due", attempts: spent, dueInMs, error, thrown: true };
}

/** The same change at no cost, for a failure that turned out to fall within an outage of the database. */
export const forgiven = (change: Change): Change =>
  change.thrown ? { state: "due", attempts: change.attempts - 1, dueInMs: 0 } : change;
