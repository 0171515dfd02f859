import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import lockfile from "proper-lockfile";

/** Runs `work` while no other process does for this folder. A holder that was killed loses the lock after ten seconds. */
export async function withLock<Value>(
  folder: string,
  work: () => Value | Promise<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  for (;;) {
    const release = await lockfile
      .lock(folder, {
        lockfilePath: join(folder, ".lock"),
        stale: 10_000,
        update: 1_000,
        onCompromised: () => undefined,
      })
      .catch((error: NodeJS.ErrnoException) => (error.code === "ELOCKED" ? undefined : Promise.reject(error)));
    if (release) return Promise.resolve().then(work).finally(release);
    await setTimeout(100, undefined, { signal });
  }
}
