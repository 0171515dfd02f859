import { isDatabaseOutage } from "../lib/streaming/database/database.js";

const NETWORK = /^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)$/;
const STORAGE = /^(SlowDown\w*|ServiceUnavailable|XMinioServerNotInitialized|XMinioStorageFull)$/;
/** No connection came free in time, in the words of Prisma and `pg`; and the storage client's after its own retries. */
const BUSY =
  /Unable to start a transaction in the given time|timeout exceeded when trying to connect|Retryable HTTP status/;

/** Something that all the work of one kind needs is away. */
export class Outage extends Error {}

/** Whether an error says that a server is away, and nothing about the work that met it. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (error instanceof Outage) return true;
  const code = String((error as NodeJS.ErrnoException).code);
  if (NETWORK.test(code) || STORAGE.test(code) || BUSY.test(error.message)) return true;
  return isDatabaseOutage(error) || isOutage(error.cause);
}
