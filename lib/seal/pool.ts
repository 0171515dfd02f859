import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { Tinypool } from "tinypool";
import { err, type Result } from "../result.js";
import type { Signer } from "./cms/signer.js";
import { limits } from "./limits.js";
import { movable } from "./movable.js";
import { type Refusal, tooComplex } from "./refusal.js";
import { type Sealed, sealWith, type TrustOptions, type Wording } from "./seal.js";
import type { RunStep } from "./steps.js";
import type { Verification } from "./verify/verify.js";

export interface SealPoolOptions {
  /** Default: one for each core. */
  threads?: number;
  timeMs?: number;
  heapMb?: number;
}

export interface JobOptions extends TrustOptions {
  signal?: AbortSignal;
}

/** A file above this size takes its turn on one more thread, so that no small file waits for it. */
export const LARGE_BYTES = 16 * 2 ** 20;

const LARGE_IDLE_MS = 10_000;

interface Lane {
  workers: Tinypool;
  /** Jobs wait here and not in the pool, so that waiting does not count against their time. */
  turn: LimitFunction;
}

/**
 * Seals in worker threads. A file that takes too long or too much memory costs its own thread, and is refused. One
 * that is in a `SharedArrayBuffer` is not copied to its thread.
 */
export class SealPool {
  readonly threads: number;
  readonly #timeMs: number;
  readonly #small: Lane;
  readonly #large: Lane;

  constructor({
    threads = availableParallelism(),
    timeMs = limits.timeMs,
    heapMb = limits.heapMb,
  }: SealPoolOptions = {}) {
    this.threads = threads;
    this.#timeMs = timeMs;
    const lane = (minThreads: number, maxThreads: number): Lane => ({
      turn: pLimit(maxThreads),
      workers: new Tinypool({
        filename: new URL("./worker.js", import.meta.url).href,
        minThreads,
        maxThreads,
        idleTimeout: LARGE_IDLE_MS,
        resourceLimits: { maxOldGenerationSizeMb: heapMb },
        // pdf-lib interns every name and reference that it ever parses, so a thread's heap only grows.
        maxMemoryLimitBeforeRecycle: (heapMb / 4) * 2 ** 20,
      }),
    });
    [this.#small, this.#large] = [lane(threads, threads), lane(0, 1)];
  }

  /** Resolves once every thread has loaded its fonts. */
  async warm(): Promise<void> {
    await Promise.all(Array.from({ length: this.threads }, () => this.#small.workers.run(undefined, { name: "warm" })));
  }

  inspect(original: Uint8Array, { roots = [], signal }: JobOptions = {}): Promise<Result<Verification, Refusal>> {
    return this.#runner(original, signal)("inspect", { original, roots });
  }

  verify(file: Uint8Array, { roots = [], signal }: JobOptions = {}): Promise<Result<Verification, Refusal>> {
    return this.#runner(file, signal)("verify", { file, roots });
  }

  seal(
    original: Uint8Array,
    wording: Wording,
    signer: Signer,
    options: JobOptions = {},
  ): Promise<Result<Sealed, Refusal>> {
    return sealWith(this.#runner(original, options.signal), original, wording, signer, options);
  }

  async close(): Promise<void> {
    await Promise.all([this.#small.workers.destroy(), this.#large.workers.destroy()]);
  }

  #runner(file: Uint8Array, signal: AbortSignal | undefined): RunStep {
    const { workers, turn } = file.length > LARGE_BYTES ? this.#large : this.#small;
    return (step, job) =>
      turn(async () => {
        signal?.throwIfAborted();
        const stop = new AbortController();
        const abort = (): void => stop.abort();
        const deadline = setTimeout(abort, this.#timeMs);
        signal?.addEventListener("abort", abort);
        try {
          return (await workers.run(
            { step, job },
            { name: "run", signal: stop.signal, transferList: movable(job) },
          )) as never;
        } catch (error) {
          signal?.throwIfAborted();
          if (stop.signal.aborted)
            return err(tooComplex(`it takes more than ${this.#timeMs / 1000} s to read`).refusal);
          if ((error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
          return err(tooComplex("it needs more memory than one file may use").refusal);
        } finally {
          clearTimeout(deadline);
          signal?.removeEventListener("abort", abort);
        }
      });
  }
}
