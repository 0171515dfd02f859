import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Failure } from "../failure.js";

const KEPT_CHARACTERS = 16_000;

/** Stack frames are left out, or they would be all that there is room for. */
export function lastLines(output: string, lines = 20): string {
  return stripVTControlCharacters(output.slice(-KEPT_CHARACTERS))
    .split(/[\r\n]+/)
    .filter((line) => line.trim() && !/^\s+at /.test(line))
    .slice(-lines)
    .map((line) => `  ${line.slice(0, 400)}`)
    .join("\n");
}

/** Runs a program to its end, passing on its latest line. If it fails, the error shows the end of its output. */
export async function runProgram(
  command: string,
  args: string[],
  { onLine, ...options }: SpawnOptions & { onLine?: (line: string) => void },
): Promise<void> {
  const child = spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-KEPT_CHARACTERS);
      onLine?.(lastLines(text, 1).trim().replace(/\s+/g, " "));
    });
  }
  const [status] = (await once(child, "close")) as [number | null];
  if (status !== 0) throw new Failure(`${basename(command)} failed. The end of its output:\n\n${lastLines(output)}`);
}
