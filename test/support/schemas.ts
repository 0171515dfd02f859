import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { lacre, scratch, unique } from "./stack.js";

export const field = (name, type, more = {}) => ({ name, type, doc: `The ${name}.`, ...more });

export const record = (name, ...fields) => ({ type: "record", name, namespace: "shop", fields });

export const ID = field("id", "string");

/** Writes files below a folder: objects as JSON, and null as a removal. */
export function write(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [file, contents] of Object.entries(files)) {
    const path = join(folder, file);
    mkdirSync(dirname(path), { recursive: true });
    if (contents === null) rmSync(path);
    else
      writeFileSync(
        path,
        typeof contents === "string" || Buffer.isBuffer(contents) ? contents : JSON.stringify(contents, null, 2),
      );
  }
  return folder;
}

export const folderOf = (files) => write(join(scratch, unique("schemas")), files);

/** Runs the check. `found` is each problem's file and path. */
export async function check(...args) {
  const { status, stdout, stderr } = await lacre.run(["schemas", "check", ...args, "--json"]);
  const { subjects = [], compared } = JSON.parse(stdout || "{}");
  const problems = subjects.flatMap(({ file, problems }) => problems.map((problem) => ({ file, ...problem })));
  return { status, stderr, subjects, compared, problems, found: problems.map(({ file, path }) => `${file} ${path}`) };
}
