import { describeError } from "../logger.js";

/** What a handler returns when it is not done. To be done it returns anything else, and to be retried it throws. */
export class Outcome {
  readonly verdict: Verdict;

  constructor(verdict: Verdict) {
    this.verdict = verdict;
  }
}

/** How an attempt ended. */
export type Verdict =
  | { kind: "done" }
  | { kind: "failed"; error: string }
  | { kind: "rejected"; error: string }
  | { kind: "postponed"; until: Date }
  | { kind: "unavailable"; error: string };

/** No attempt will ever succeed: the message is dead now. */
export const reject = (reason: unknown): Outcome => new Outcome({ kind: "rejected", error: describeError(reason) });

/** This key waits until then, at no cost in attempts. */
export function postpone(until: Date): Outcome {
  if (!(until instanceof Date) || Number.isNaN(until.getTime())) throw new TypeError("postpone takes a valid Date.");
  return new Outcome({ kind: "postponed", until });
}

/** Something that every message needs is down: the group pauses and probes, at no cost in attempts. */
export const unavailable = (cause?: unknown): Outcome =>
  new Outcome({ kind: "unavailable", error: describeError(cause ?? "unavailable") });
