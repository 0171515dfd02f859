import pg from "pg";
import { outageDelay, pause } from "../backoff.js";

/**
 * Listens on a connection of its own, made like the pool's, and reconnects for as long as it takes.
 * Notices sent meanwhile are lost, so whoever listens also polls.
 */
export function listen(pool: pg.Pool, channel: string, onNotice: (payload: string) => void): () => Promise<void> {
  const stop = new AbortController();
  let client: pg.Client | undefined;

  async function keepListening(): Promise<void> {
    for (let failures = 1; !stop.signal.aborted; failures++) {
      const current = (client = new pg.Client(pool.options));
      const ended = new Promise((resolve) => current.on("error", resolve).on("end", () => resolve(undefined)));
      current.on("notification", ({ payload }) => onNotice(payload ?? ""));
      // Ending a client that is still connecting leaves its `connect` unsettled, so only `ended` is awaited.
      current
        .connect()
        .then(() => current.query(`LISTEN ${pg.escapeIdentifier(channel)}`))
        .then(
          () => (failures = 0),
          () => current.end(),
        );
      await ended;
      await current.end();
      await pause(outageDelay(failures + 1), stop.signal);
    }
  }

  const listening = keepListening();
  return async () => {
    stop.abort();
    await client?.end();
    await listening;
  };
}
