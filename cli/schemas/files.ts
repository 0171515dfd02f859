import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { Fault, startOf, WHOLE_FILE } from "../../lib/avro/fault.js";
import { Failure } from "../failure.js";

export const CATALOGUE = "catalogue.yaml";
export const MAX_FILE_BYTES = 8 * 2 ** 20;
const MAX_FILES = 50_000;

/** A folder's schemas and catalogue, by their paths in it. A fault stands for a file that is not text. */
export type Texts = Map<string, string | Fault>;

export const folderOrDefault = (given: string | undefined): string =>
  given ?? (existsSync("schemas") ? "schemas" : ".");

/** Hidden names are passed over, such as the `._name.avsc` that macOS leaves on shared disks. */
export const isPassedOver = (name: string): boolean => name.startsWith(".") || name === "node_modules";

export const isSchemaFile = (file: string): boolean => /\.avsc$/i.test(file);

export const tooLarge = (file: string): Fault =>
  new Fault(startOf(file), WHOLE_FILE, `It is over ${MAX_FILE_BYTES / 2 ** 20} MB, which is the limit.`);

const utf8 = new TextDecoder("utf-8", { fatal: true });

export function textOf(file: string, bytes: Uint8Array): string | Fault {
  try {
    return utf8.decode(bytes);
  } catch {
    return new Fault(startOf(file), WHOLE_FILE, "It is not in UTF-8. Save it with that encoding.");
  }
}

/** Reads every schema below a folder, but for those below `except`. It fails if there is none. */
export function readTexts(folder: string, except?: string): Texts {
  if (!statSync(folder).isDirectory())
    throw new Failure(`${folder} is a file. Name the folder that holds the schemas.`);
  const files: string[] = [];
  const prefixes = [""];
  for (const prefix of prefixes) {
    for (const entry of readdirSync(join(folder, prefix), { withFileTypes: true })) {
      const file = prefix + entry.name;
      if (isPassedOver(entry.name)) continue;
      if (entry.isDirectory()) {
        if (except === undefined || resolve(folder, file) !== resolve(except)) prefixes.push(`${file}/`);
      } else if (isSchemaFile(file) || file === CATALOGUE) files.push(file);
    }
    if (files.length > MAX_FILES) throw new Failure(`${folder} has over ${MAX_FILES} schemas, which is the limit.`);
  }
  if (!files.some(isSchemaFile)) throw new Failure(`There is no .avsc file in ${folder}.`);

  const read = (file: string, path: string): string | Fault =>
    statSync(path).size > MAX_FILE_BYTES ? tooLarge(file) : textOf(file, readFileSync(path));
  return new Map(files.toSorted().map((file) => [file, read(file, join(folder, file))]));
}
