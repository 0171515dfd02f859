import { HOUR_MS } from "./time.js";

export const STATES = [
  "created",
  "queued",
  "awaiting_signatures",
  "processing",
  "completed",
  "failed",
  "cancelled",
] as const;

export type State = (typeof STATES)[number];

const FINAL_STATES: State[] = ["completed", "failed", "cancelled"];

export interface Failure {
  code: string;
  detail: string;
}

export const isFinished = (state: State): boolean => FINAL_STATES.includes(state);

/** Whether Lacre has nothing more to do for now, so that whoever waits should be answered. */
export const isAtRest = (state: State): boolean => isFinished(state) || state === "awaiting_signatures";

/** How long the answer to a request with an `Idempotency-Key` is kept. */
export const IDEMPOTENCY_MS = 24 * HOUR_MS;
