import cron from "node-cron";
import type { Database } from "../adapters/database.js";
import { type Log, loggable } from "../adapters/log.js";
import type { Storage } from "../adapters/storage.js";
import type { Running } from "../lib/streaming/index.js";
import { sweep } from "./sweep.js";

/** Runs the periodic jobs. */
export function startScheduler(database: Database, storage: Storage, log: Log): Running {
  let sweeping: Promise<void> | undefined;
  const task = cron.schedule(
    "17 * * * *",
    () =>
      (sweeping = sweep(database, storage, new Date()).then(
        (removed) => log.info(removed, "Swept"),
        (error: unknown) => log.error({ error: loggable(error) }, "The sweep failed, and will run again in an hour"),
      )),
    { noOverlap: true },
  );
  return {
    async stop() {
      await task.destroy();
      await sweeping;
    },
  };
}
