import { destination, type Logger, pino } from "pino";

export type Log = Logger;

/** JSON lines on stderr. Warn is an expected refusal or an outage that heals itself; error needs a person. */
export const createLog = (level: string): Log =>
  pino(
    { level, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    destination(2),
  );

/** An error without its message's later lines and its properties, where drivers put the values of the failed statement. */
export function loggable(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { code } = error as NodeJS.ErrnoException;
  const frames = error.stack?.split("\n").filter((line) => line.startsWith("    at "));
  return { type: error.name, code, message: error.message.trim().split("\n").at(-1), stack: frames?.join("\n") };
}
