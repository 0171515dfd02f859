// Runs the API and the workers in this terminal, on the local stack's servers, and restarts them when a source changes.
import { execFileSync, spawn } from "node:child_process";

/** @type {(...args: string[]) => void} */
const lacre = (...args) => void execFileSync(process.execPath, ["bin/lacre.js", ...args], { stdio: "inherit" });

lacre("up", "--detach");
lacre("down", "api", "workers");
for (const args of [
  ["node_modules/typescript/bin/tsc", "--watch", "--preserveWatchOutput"],
  ["--watch", "--watch-preserve-output", "bin/lacre.js", "serve", "api", "workers"],
]) {
  spawn(process.execPath, args, { stdio: "inherit" });
}
