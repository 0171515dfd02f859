import { pause } from "../backoff.js";
import type { Decision } from "./types.js";

const BATCH = 500;

/** Keeps a run to its rate, and tells it when to stop. */
export class Pace {
  /** How many to do at once: a tenth of a second's worth. */
  readonly batch: number;
  readonly #rate: number;
  readonly #signal: AbortSignal;
  #nextAt = 0;

  constructor({ rate = Infinity, signal = new AbortController().signal }: Pick<Decision, "rate" | "signal">) {
    this.batch = Math.min(BATCH, Math.ceil(rate / 10));
    this.#rate = rate;
    this.#signal = signal;
  }

  /** Waits for the next batch's turn. False means that the run was interrupted. */
  async turn(size: number): Promise<boolean> {
    const wait = this.#nextAt - performance.now();
    if (wait > 0) await pause(wait, this.#signal);
    this.#nextAt = performance.now() + (1_000 * size) / this.#rate;
    return !this.#signal.aborted;
  }
}
