import { join } from "node:path";
import { downloadsFolder } from "../../cli/stack/home.js";
import { installFromConda } from "../../cli/stack/install/programs.js";
import { runProgram } from "../../cli/stack/run-program.js";

export const PYHANKO_VERSION = "0.38.1";

/** Installs pyHanko, which the benchmark is measured against and the tests are judged by. Returns its Python. */
export async function installPyHanko(): Promise<string> {
  const { signal } = new AbortController();
  const prefix = join(downloadsFolder(), "pyhanko-1");
  await installFromConda(prefix, ["python=3.12", "pip"], "Python for pyHanko", signal);
  const python = join(prefix, "bin/python");
  const install = ["-m", "pip", "install", "--quiet", `pyhanko==${PYHANKO_VERSION}`];
  await runProgram(python, install, { env: process.env, signal, onLine: () => undefined });
  return python;
}
