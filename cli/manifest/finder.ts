import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { err, ok, type Result } from "../../lib/result.js";
import { limits } from "../../lib/seal/limits.js";
import { explain } from "../failure.js";

const spelling = (name: string): string => name.normalize("NFC").toLowerCase();

/** Finds a spreadsheet's files as Windows and macOS would: in any letter case, however an accent is encoded. */
export class Finder {
  readonly #base: string;
  readonly #listings = new Map<string, Map<string, string[]>>();

  constructor(base: string) {
    this.#base = base;
  }

  find(file: string): Result<string, string> {
    try {
      const [path, ...others] = this.#matches(resolve(this.#base, file));
      if (!path) return err(`${file} does not exist. Paths start from the spreadsheet's folder.`);
      if (others.length > 0) return err(`${file} could be ${[path, ...others].join(" or ")}. Type its exact name.`);
      const found = statSync(path);
      if (!found.isFile()) return err(`${file} is not a file.`);
      return found.size > limits.fileBytes ? err(`${file} is over ${limits.fileBytes / 2 ** 20} MB.`) : ok(path);
    } catch (error) {
      return err(explain(error).message);
    }
  }

  #matches(path: string): string[] {
    if (existsSync(path)) return [path];
    if (dirname(path) === path) return [];
    return this.#matches(dirname(path)).flatMap((folder) => this.#listing(folder).get(spelling(basename(path))) ?? []);
  }

  #listing(folder: string): Map<string, string[]> {
    let listing = this.#listings.get(folder);
    if (listing) return listing;
    this.#listings.set(folder, (listing = new Map<string, string[]>()));
    for (const name of readdirSync(folder))
      listing.set(spelling(name), [...(listing.get(spelling(name)) ?? []), join(folder, name)]);
    return listing;
  }
}
