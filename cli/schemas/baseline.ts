import { statSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../failure.js";
import { note } from "../output.js";
import { readTexts } from "./files.js";
import type { Folder } from "./folder.js";
import { GitFolder } from "./git.js";
import { type Past, trace } from "./history.js";

/** What a folder is compared with. */
export interface Baseline extends Omit<Past, "unreadable"> {
  name: string;
}

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

export function folderBaseline(now: Folder, path: string): Baseline {
  const past = trace([{ label: path, changes: readTexts(path, now.path), counts: true }], now);
  const [first] = past.unreadable;
  if (!first) return { name: path, ...past };
  const { site, message } = first.fault;
  throw new Failure(`Cannot compare with ${join(path, first.file)}:${site.line}:${site.column}. ${message}`);
}

/** With no ref, HEAD if there is one. */
export function gitBaseline(now: Folder, ref: string | undefined, since: string | undefined): Baseline | undefined {
  const git = GitFolder.of(now.path);
  const tip = git?.commitOf(ref ?? "HEAD");
  if (!git || !tip) {
    if (ref === undefined && since === undefined) return undefined;
    const advice = git ? "In CI, fetch it first." : `${now.path} is not in a git repository.`;
    throw new Failure(`${ref ?? "HEAD"} is neither a folder nor a git ref. ${advice}`);
  }
  const start = since && git.commitOf(since);
  if (since && !start) throw new Failure(`--since ${since} is not a git ref.`);

  const past = trace(git.revisions(tip, start, [...now.texts.keys()]), now);
  // A commit cannot be mended, and nothing can have been written with a schema that does not parse.
  for (const { file, label, fault } of past.unreadable) note(`Not compared: ${file} at ${label}. ${fault.message}`);
  return { name: ref ?? "HEAD", ...past };
}
