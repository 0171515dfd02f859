import { createHash } from "node:crypto";

/** A short name that like errors share: those that differ only in ids, numbers and quoted values. */
export function causeOf(error: string): string {
  const pattern = (error.split("\n", 1)[0] ?? "")
    .replace(/"[^"]*"|(?<!\w)'[^']*'|`[^`]*`/g, "*")
    .replace(/\S+@\S+/g, "*")
    .replace(/(?<!\b(?:HTTP|status|code) ?)(?<![\w-])[\w-]*\d[\w-]*/gi, "*")
    .replace(/\*([.,:/ ]*\*)+/g, "*");
  return createHash("sha256").update(pattern).digest("hex").slice(0, 8);
}
