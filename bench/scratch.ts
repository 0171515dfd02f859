import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const scratch = mkdtempSync(join(tmpdir(), "lacre-bench-"));
process.once("exit", () => rmSync(scratch, { recursive: true }));

/** Returns the path of a file that lasts as long as this process. */
export function save(name: string, bytes: Uint8Array): string {
  writeFileSync(join(scratch, name), bytes);
  return join(scratch, name);
}
