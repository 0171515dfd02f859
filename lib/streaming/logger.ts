import { inspect } from "node:util";

/** The part of pino's interface that the library uses. It logs ids and errors, never keys or payloads. */
export interface Logger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

export const consoleLogger: Logger = {
  info: () => undefined,
  warn: (fields, message) => console.warn(`lacre: ${message}`, fields),
  error: (fields, message) => console.error(`lacre: ${message}`, fields),
};

const MAX_ERROR_LENGTH = 2_000;

/** Whatever was thrown, as text that PostgreSQL and a Kafka header will take. */
export function describeError(error: unknown): string {
  return storable(textOf(error, 0).slice(0, MAX_ERROR_LENGTH));
}

/** PostgreSQL's text refuses NUL, and its JSON a lone surrogate. */
export const storable = (text: string): string => text.replaceAll("\0", "\uFFFD").toWellFormed();

function textOf(error: unknown, depth: number): string {
  if (typeof error === "string") return error;
  if (!(error instanceof Error)) return inspect(error, { depth: 2, breakLength: Infinity });
  const own = error.message.trim() || (error as NodeJS.ErrnoException).code || error.name;
  const cause = error.cause === undefined || depth === 3 ? "" : textOf(error.cause, depth + 1);
  return own.includes(cause) ? own : `${own}: ${cause}`;
}
