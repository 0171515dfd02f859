import { join } from "node:path";
import { downloadsFolder } from "../cli/stack/home.js";
import { installFromConda } from "../cli/stack/install/programs.js";
import { runProgram } from "../cli/stack/run-program.js";

/** Installs a peer from PyPI, with any programs that it needs, in a folder of its own. Returns its Python. */
export async function installPython(folder: string, requirement: string, programs: string[] = []): Promise<string> {
  const { signal } = new AbortController();
  const prefix = join(downloadsFolder(), folder);
  await installFromConda(prefix, ["python=3.12", "pip", ...programs], `Python for ${requirement}`, signal);
  const python = join(prefix, "bin/python");
  const install = ["-m", "pip", "install", "--quiet", requirement];
  await runProgram(python, install, { env: process.env, signal, onLine: () => undefined });
  return python;
}
