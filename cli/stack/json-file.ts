import { readFileSync, renameSync, writeFileSync } from "node:fs";

/** Undefined if there is no such file. */
export function readJson<Value>(path: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8")) as Value;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Only its owner can read it, and neither a reader nor a power cut ever finds half of it. */
export function writeJson(path: string, value: unknown): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(value, null, 2), { mode: 0o600, flush: true });
  renameSync(draft, path);
}
