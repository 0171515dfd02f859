// Installs the npm packages when they are missing or older than the lock file, so that `npm start` works on a fresh clone.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

/** @type {(path: string) => number} */
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  console.error("Installing the npm packages…");
  const { status } = spawnSync("npm", ["ci", "--include=dev", "--ignore-scripts", "--loglevel=error"], {
    stdio: ["ignore", 2, 2],
  });
  process.exit(status ?? 1);
}
