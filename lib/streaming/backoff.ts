import { setTimeout } from "node:timers/promises";

/** Doubles from `firstMs` up to `maxMs`, less up to a quarter at random so that failures that came together part. */
export function backoff(failures: number, firstMs: number, maxMs: number): number {
  return Math.min(maxMs, firstMs * 2 ** Math.min(failures - 1, 40)) * (1 - Math.random() / 4);
}

/** How long to leave a server alone after it failed this many times in a row. */
export const outageDelay = (failures: number): number => backoff(failures, 100, 2_000);

/** Sleeps, but no longer than until `signal` aborts. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  setTimeout(ms, undefined, { signal }).catch(() => undefined);

/** Waits for `work`, but no longer than `ms`. */
export async function within(ms: number, work: Promise<unknown>): Promise<void> {
  const done = new AbortController();
  await Promise.race([work, pause(ms, done.signal)]).finally(() => done.abort());
}
