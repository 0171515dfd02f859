import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants, setPriority } from "node:os";
import { text } from "node:stream/consumers";
import type { Locale } from "../domain/tenant.js";
import { err, ok, type Result } from "../lib/result.js";
import { Outage } from "./outage.js";

const LANGUAGES: Record<Locale, string> = { "pt-BR": "por", en: "eng" };
const PAGE_MS = 5 * 60_000;

/** Reads a picture of a page, whichever way up. An error is the reason that this page cannot be read. */
export async function recognise(
  program: string,
  picture: Uint8Array,
  locale: Locale,
  signal?: AbortSignal,
): Promise<Result<string, string>> {
  // Its own threads make it slower, and a page to each core keeps them all busy.
  const { PATH, TESSDATA_PREFIX } = process.env;
  const env = { PATH, TESSDATA_PREFIX, OMP_THREAD_LIMIT: "1" };
  const child = spawn(program, ["stdin", "stdout", "-l", LANGUAGES[locale], "--psm", "1"], {
    env,
    signal,
    timeout: PAGE_MS,
  });
  if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
  child.stdin.on("error", () => undefined).end(picture);
  const [output, complaints] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).catch(
    (cause: unknown) => {
      signal?.throwIfAborted();
      throw new Outage("Tesseract does not start. Install it, or set LACRE_TESSERACT.", { cause });
    },
  );
  if (/Failed loading language/.test(complaints))
    throw new Outage(`Tesseract needs its data for "${LANGUAGES[locale]}" and "osd". Install them.`);
  if (child.killed) return err(`OCR takes more than ${PAGE_MS / 60_000} minutes on it.`);
  if (child.exitCode !== 0) throw new Error(`Tesseract ended with ${child.exitCode ?? child.signalCode}.`);
  return ok(output);
}
