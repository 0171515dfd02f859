import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const manifest = createRequire(import.meta.url).resolve("lacre/package.json");

export const { version } = JSON.parse(readFileSync(manifest, "utf8")) as { version: string };

/** A file that ships with Lacre. */
export const packageFile = (path: string): string => join(dirname(manifest), path);
