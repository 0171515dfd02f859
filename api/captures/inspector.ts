import pLimit from "p-limit";
import type { Storage } from "../../adapters/storage.js";
import { type Refusal, type Result, SealPool, type Verification } from "../../lib/seal/index.js";

/** Reads uploads for dry runs, in a thread that is started by the first of them. */
export class Inspector {
  readonly #storage: Storage;
  readonly #roots: Uint8Array[];
  /** Waiting here and not in the pool keeps the files that wait out of memory. */
  readonly #turn = pLimit(2);
  #pool: SealPool | undefined;

  constructor(storage: Storage, roots: Uint8Array[]) {
    this.#roots = roots;
    this.#storage = storage;
  }

  inspect(uploadKey: string): Promise<Result<Verification, Refusal>> {
    return this.#turn(async () => {
      const upload = await this.#storage.readUpload(uploadKey);
      this.#pool ??= new SealPool({ threads: 2 });
      return this.#pool.inspect(upload?.bytes ?? new Uint8Array(), { roots: this.#roots });
    });
  }

  async close(): Promise<void> {
    await this.#pool?.close();
  }
}
