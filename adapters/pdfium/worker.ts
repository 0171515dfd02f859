import { constants, setPriority } from "node:os";
import { err, ok, type Result } from "../../lib/result.js";
import { Unreadable } from "./engine.js";
import { type NativeText, readText } from "./read-text.js";
import { renderPage } from "./render.js";

// On Linux this lowers the one thread, so that captures come first. Elsewhere it would lower the whole process.
if (process.platform === "linux") setPriority(constants.priority.PRIORITY_BELOW_NORMAL);

const outcomeOf = <Value>(work: Promise<Value>): Promise<Result<Value, string>> =>
  work.then(ok, (error: unknown) => {
    if (error instanceof Unreadable) return err(error.message);
    throw error;
  });

export const text = ({ file }: { file: Uint8Array }): Promise<Result<NativeText, string>> => outcomeOf(readText(file));

export const picture = ({ file, number }: { file: Uint8Array; number: number }): Promise<Result<Uint8Array, string>> =>
  outcomeOf(renderPage(file, number));
