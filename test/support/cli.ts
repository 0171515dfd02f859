import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const BIN = resolve("bin/lacre.js");

/** The environment without the developer's own settings, which could point a test at a real server. */
const cleanEnv = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith("LACRE_") || name === "LACRE_DOWNLOADS"),
  );

export function start(args, env, options = {}) {
  const child = spawn(process.execPath, args, { env: { ...cleanEnv(), ...env }, ...options });
  const output = { stdout: "", stderr: "" };
  child.stdout.on("data", (chunk) => (output.stdout += chunk));
  child.stderr.on("data", (chunk) => (output.stderr += chunk));
  const ended = once(child, "close").then(([status]) => ({ status, ...output }));
  return { child, output, ended };
}

/** The `lacre` command, for one home. */
export function cliFor(home, baseEnv = {}) {
  const begin = (args, env = {}, options = {}) =>
    start([BIN, ...args], { LACRE_HOME: home, ...baseEnv, ...env }, options);
  const run = (args, env = {}) => begin(args, env).ended;
  const ok = async (args, env = {}) => {
    const { status, stdout, stderr } = await run(args, env);
    if (status !== 0) throw new Error(`lacre ${args.join(" ")} exited ${status}:\n${stderr}`);
    return stdout;
  };
  const json = async (args, env = {}) => JSON.parse(await ok([...args, "--json"], env));
  return { begin, run, ok, json };
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "lacre-test-"));
  chmodSync(folder, 0o755);
  return folder;
}

export async function removeHome(home) {
  await cliFor(home).ok(["down"]);
  const data = join(home, "data");
  if (existsSync(data)) rmSync(realpathSync(data), { recursive: true });
  rmSync(home, { recursive: true, force: true });
}
