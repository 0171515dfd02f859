/** PostgreSQL as the library needs it. `Tx` is the application's own transaction object. */
export interface Database<Tx> {
  /** Runs one statement, inside `tx` if one is given. */
  query<Row>(sql: string, parameters?: unknown[], tx?: Tx): Promise<Row[]>;
  /** Runs a script of several statements. */
  execute(script: string, tx: Tx): Promise<void>;
  transaction<Value>(work: (tx: Tx) => Promise<Value>): Promise<Value>;
  /** Hears NOTIFY on a channel until the returned function is called. Without it, a relay only polls. */
  listen?(channel: string, onNotice: (payload: string) => void): () => Promise<void>;
}

/** Ends a transaction whose work is still running, and so may yet use it. */
export class WorkAbandoned extends Error {}

const CONNECTION_LOST =
  /terminating connection|connection terminated|connection error|server has closed the connection|database system is (shutting down|starting up|in recovery|not yet accepting)|can't reach database server|too many clients|remaining connection slots/i;

/** Whether an error says that the database went away, in the words of PostgreSQL, `pg` or Prisma. */
export function isDatabaseOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code } = error as NodeJS.ErrnoException;
  return /^(08...|57P0[123]|P1001|P1017)$/.test(code ?? "") || CONNECTION_LOST.test(error.message);
}
