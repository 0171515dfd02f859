import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readdir, realpath, rename, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, parse, relative, resolve, sep } from "node:path";
import { Failure } from "./failure.js";

export interface InputFile {
  /** As typed, or found below a folder that was. */
  path: string;
  /** Where its sealed copy goes, if anywhere. */
  out: string | undefined;
}

/** The files named, and the PDFs below the folders named. It fails before any work if a copy would overwrite another file of the job. */
export async function listInputs(paths: string[], outFolder: string | undefined): Promise<InputFile[]> {
  const inputs = new Map<string, InputFile>();
  const add = async (path: string, name: string): Promise<void> => {
    const real = await realpath(path);
    if (!inputs.has(real)) inputs.set(real, { path, out: outFolder === undefined ? undefined : join(outFolder, name) });
  };
  for (const path of paths) {
    if (!(await stat(path)).isDirectory()) await add(path, basename(path));
    else for (const found of await pdfsBelow(path, outFolder)) await add(found, relative(path, found));
  }
  if (inputs.size === 0) throw new Failure(`There is no PDF in ${paths.join(", ")}.`);

  const targets = new Map<string, string>();
  for (const { path, out } of inputs.values()) {
    if (out === undefined) continue;
    const target = await realpath(out).catch(() => resolve(out));
    if (inputs.has(target))
      throw new Failure(`The sealed copy would overwrite ${out}. Choose another folder for --out.`);
    if (targets.has(target)) throw new Failure(`${targets.get(target)} and ${path} would both be written to ${out}.`);
    targets.set(target, path);
  }
  return [...inputs.values()];
}

/** Hidden files are passed over, such as the `._name.pdf` that macOS leaves on shared disks, and so are earlier results. */
async function pdfsBelow(folder: string, outFolder: string | undefined): Promise<string[]> {
  const results =
    outFolder !== undefined && resolve(outFolder) !== resolve(folder) ? resolve(outFolder) + sep : undefined;
  const isResult = (path: string): boolean =>
    !!results?.startsWith(resolve(folder) + sep) && resolve(path).startsWith(results);
  return (await readdir(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && /\.pdf$/i.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .filter(
      (path) =>
        !relative(folder, path)
          .split(sep)
          .some((part) => part.startsWith(".")) && !isResult(path),
    )
    .toSorted();
}

/** The document's name that a file's name suggests. */
export const nameOf = (path: string): string =>
  parse(path)
    .name.normalize("NFC")
    .replace(/\p{Cc}+/gu, " ")
    .trim() || basename(path);

/** Into shared memory, which a sealing thread reads with no copy. */
export async function readShared(path: string): Promise<Buffer> {
  const bytes = Buffer.from(new SharedArrayBuffer((await stat(path)).size));
  let filled = 0;
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) filled += chunk.copy(bytes, filled);
  return bytes;
}

/** An interruption leaves the whole file or none. */
export async function writeWhole(path: string, contents: Uint8Array | string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.${randomUUID()}.part`);
  await writeFile(draft, contents);
  await rename(draft, path);
}
