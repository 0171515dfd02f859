import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { Tinypool } from "tinypool";
import { err, type Result } from "../result.js";
import { type Credential, validityCheck } from "./credential.js";
import { limits } from "./limits.js";
import { type Refusal, tooComplex } from "./refusal.js";
import type { SealContent, Sealed } from "./seal.js";

export interface SealPoolOptions {
  /** Without one, the pool can only inspect. */
  credential?: Credential;
  /** Default: one for each core. */
  threads?: number;
  timeMs?: number;
  heapMb?: number;
}

/** Seals in worker threads. A file that takes too long or too much memory costs its own thread, and is refused. */
export class SealPool {
  readonly threads: number;
  readonly #checkValidity: ((time: Date) => void) | undefined;
  readonly #timeMs: number;
  readonly #pool: Tinypool;
  /** Jobs wait here and not in the pool, so that waiting does not count against their time. */
  readonly #turn: LimitFunction;

  constructor(options: SealPoolOptions = {}) {
    const { credential, threads = availableParallelism(), timeMs = limits.timeMs, heapMb = limits.heapMb } = options;
    this.threads = threads;
    this.#checkValidity = credential && validityCheck(credential);
    this.#timeMs = timeMs;
    this.#turn = pLimit(threads);
    this.#pool = new Tinypool({
      filename: new URL("./worker.js", import.meta.url).href,
      minThreads: threads,
      maxThreads: threads,
      workerData: { credential },
      resourceLimits: { maxOldGenerationSizeMb: heapMb },
      // pdf-lib interns every name and reference that it ever parses, so a thread's heap only grows.
      maxMemoryLimitBeforeRecycle: (heapMb / 4) * 2 ** 20,
    });
  }

  /** Resolves once every thread has loaded its key and fonts. */
  async warm(): Promise<void> {
    await Promise.all(Array.from({ length: this.threads }, () => this.#pool.run(undefined, { name: "warm" })));
  }

  inspect(original: Uint8Array, signal?: AbortSignal): Promise<Result<{ pages: number }, Refusal>> {
    return this.#run("inspect", original, signal);
  }

  async seal(original: Uint8Array, content: SealContent, signal?: AbortSignal): Promise<Result<Sealed, Refusal>> {
    this.#checkValidity?.(content.signature.time);
    return this.#run("seal", { original, content }, signal);
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  #run<Value>(name: string, job: unknown, signal: AbortSignal | undefined): Promise<Result<Value, Refusal>> {
    return this.#turn(async () => {
      signal?.throwIfAborted();
      const stop = new AbortController();
      const abort = (): void => stop.abort();
      const deadline = setTimeout(abort, this.#timeMs);
      signal?.addEventListener("abort", abort);
      try {
        return (await this.#pool.run(job, { name, signal: stop.signal })) as Result<Value, Refusal>;
      } catch (error) {
        signal?.throwIfAborted();
        if (stop.signal.aborted) return err(tooComplex(`it takes more than ${this.#timeMs / 1000} s to read`).refusal);
        if ((error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
        return err(tooComplex("it needs more memory than one file may use").refusal);
      } finally {
        clearTimeout(deadline);
        signal?.removeEventListener("abort", abort);
      }
    });
  }
}
