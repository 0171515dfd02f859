import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { Tinypool } from "tinypool";
import { err, type Result } from "../../lib/result.js";
import type { NativeText } from "./read-text.js";

export const TEXT_MS = 10 * 60_000;
const PICTURE_MS = 2 * 60_000;

/** PDFium in threads, which start when needed. An error is the reason that a file cannot be read. */
export class PdfiumPool {
  readonly threads: number;
  readonly #turn: LimitFunction;
  readonly #workers: Tinypool;

  constructor(threads = availableParallelism()) {
    this.threads = threads;
    this.#turn = pLimit(threads);
    const filename = new URL("./worker.js", import.meta.url).href;
    this.#workers = new Tinypool({ filename, minThreads: 0, maxThreads: threads, idleTimeout: 300_000 });
  }

  readText(file: Uint8Array, signal?: AbortSignal): Promise<Result<NativeText, string>> {
    return this.#run("text", { file }, TEXT_MS, signal);
  }

  render(file: Uint8Array, number: number, signal?: AbortSignal): Promise<Result<Uint8Array, string>> {
    return this.#run("picture", { file, number }, PICTURE_MS, signal);
  }

  close(): Promise<void> {
    return this.#workers.destroy();
  }

  #run<Value>(name: string, job: object, timeMs: number, given?: AbortSignal): Promise<Result<Value, string>> {
    return this.#turn(async () => {
      const deadline = AbortSignal.timeout(timeMs);
      const signal = given ? AbortSignal.any([given, deadline]) : deadline;
      try {
        return (await this.#workers.run(job, { name, signal })) as Result<Value, string>;
      } catch (error) {
        if (deadline.aborted) return err(`It takes more than ${timeMs / 60_000} minutes to read.`);
        throw error;
      }
    });
  }
}
