import { createHash } from "node:crypto";

/** A short name that like errors share: those that differ only in the message's key, ids, numbers and quoted values. */
export function causeOf(error: string, key: Buffer | null): string {
  const keyText = key?.toString();
  const pattern = (error.split("\n", 1)[0] ?? "")
    .replace(/[\p{L}\p{N}_]+([-./:][\p{L}\p{N}_]+)*/gu, (word) => (word === keyText ? "*" : word))
    .replace(/"[^"]*"|(?<!\w)'[^']*'|`[^`]*`/g, "*")
    .replace(/\S+@\S+/g, "*")
    .replace(/(?<!\b(?:HTTP|status|code) ?)(?<![\w-])[\w-]*\d[\w-]*/gi, "*")
    .replace(/\*([.,:/ ]*\*)+/g, "*");
  return createHash("sha256").update(pattern).digest("hex").slice(0, 8);
}
