import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { Failure } from "../failure.js";
import { note } from "../output.js";
import { CATALOGUE, isPassedOver, MAX_FILE_BYTES, textOf, tooLarge } from "./files.js";
import type { Revision } from "./history.js";

const MAX_HISTORY_MB = 1024;

interface Commit {
  id: string;
  /** By path from the folder. A removed file has no blob. */
  changes: { file: string; added: boolean; blob: string | undefined }[];
}

function run(folder: string, args: string[], input?: string): Buffer {
  // Set for hooks, these would make git take the folder for the repository's root.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, LC_ALL: "C" };
  const { status, stdout, stderr, error } = spawnSync("git", ["-C", folder, ...args], {
    input,
    env,
    maxBuffer: MAX_HISTORY_MB * 2 ** 20,
  });
  const code = error && "code" in error && error.code;
  if (code === "ENOENT") throw new Failure("git is not installed. Install it, or give --against a folder.");
  if (code === "ENOBUFS") throw new Failure(`The schemas' history is over ${MAX_HISTORY_MB} MB, which is the limit.`);
  if (status !== 0) throw new Failure(`git: ${stderr.toString().trim() || error?.message}`);
  return stdout;
}

/** The history of one folder in the repository that holds it. */
export class GitFolder {
  /** The repository's root. */
  readonly root: string;
  readonly #folder: string;
  readonly #prefix: string;
  readonly #shallow: boolean;

  /** Undefined if it is in none. */
  static of(folder: string): GitFolder | undefined {
    try {
      return new GitFolder(folder);
    } catch (error) {
      if ((error as Error).message.includes("not a git repository")) return undefined;
      throw error;
    }
  }

  private constructor(folder: string) {
    const facts = run(folder, ["rev-parse", "--is-shallow-repository", "--show-toplevel", "--show-prefix"]);
    const [shallow, root = "", prefix = ""] = facts.toString().split("\n");
    [this.#folder, this.#shallow, this.root, this.#prefix] = [folder, shallow === "true", root, prefix];
  }

  /** Undefined if the ref names no commit. */
  commitOf(ref: string): string | undefined {
    const answer = run(this.#folder, ["cat-file", "--batch-check"], `${ref.replaceAll("\n", " ")}^{commit}\n`);
    return /^(\w+) commit \d+\n$/.exec(answer.toString())?.[1];
  }

  /** The commits that the branch itself has been at: what a merged branch held on the way was never released. */
  revisions(tip: string, since: string | undefined, today: string[]): Revision[] {
    if (this.#shallow) note("This clone is shallow, so older versions are not compared. Run: git fetch --unshallow");
    const commits = this.#withinFolder(this.#log(tip), today).toReversed();
    const later =
      since &&
      new Set(
        run(this.#folder, ["rev-list", `${since}..${tip}`])
          .toString()
          .split("\n"),
      );
    const blobs = this.#blobs(commits.flatMap(({ changes }) => changes.flatMap(({ blob }) => blob ?? [])));
    const read = (file: string, bytes: Buffer | undefined): ReturnType<typeof textOf> | undefined =>
      bytes && (bytes.length > MAX_FILE_BYTES ? tooLarge(file) : textOf(file, bytes));

    return commits.map(({ id, changes }, index) => {
      const next = commits[index + 1];
      return {
        label: `commit ${id.slice(0, 7)}`,
        changes: new Map(changes.map(({ file, blob = "" }) => [file, read(file, blobs.get(blob))])),
        counts: !later || !next || later.has(next.id),
      };
    });
  }

  /** Newest first, for the whole repository. */
  #log(tip: string): Commit[] {
    const log = run(this.root, [
      ...["log", "--first-parent", "-m", "--root", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-show-signature"],
      ...["--format=%H", tip, "--", ":(icase)*.avsc", `:(literal)${this.#prefix}${CATALOGUE}`],
    ]);
    const commits: Commit[] = [];
    for (const [, id, blob, status, path = ""] of log
      .toString()
      .matchAll(/(\w+)\0\n?|:\d+ \d+ \w+ (\w+) (\w)\0([^\0]+)\0/gy)) {
      if (id) commits.push({ id, changes: [] });
      else {
        const file = posix.relative(`/${this.#prefix}`, `/${path}`);
        commits.at(-1)?.changes.push({ file, added: status === "A", blob: status === "D" ? undefined : blob });
      }
    }
    return commits;
  }

  /** Keeps the changes to this folder, and to files moved into it: those that went when one of their name came. */
  #withinFolder(newestFirst: Commit[], today: string[]): Commit[] {
    const movedIn = new Set<string>();
    const isOurs = (file: string): boolean => movedIn.has(file) || !file.split("/").some(isPassedOver);
    const findMoves = (gone: string[], came: string[]): void => {
      const names = new Set(came.filter(isOurs).map((file) => posix.basename(file)));
      for (const file of gone) if (file.startsWith("../") && names.has(posix.basename(file))) movedIn.add(file);
    };

    const atTip = new Map(
      newestFirst.toReversed().flatMap(({ changes }) => changes.map(({ file, blob }) => [file, blob] as const)),
    );
    findMoves(
      [...atTip.keys()].filter((file) => atTip.get(file) && !existsSync(join(this.#folder, file))),
      today.filter((file) => !atTip.get(file)),
    );
    return newestFirst.map(({ id, changes }) => {
      const files = (wanted: (change: Commit["changes"][number]) => boolean): string[] =>
        changes.filter(wanted).map(({ file }) => file);
      findMoves(
        files(({ blob }) => !blob),
        files(({ added }) => added),
      );
      return { id, changes: changes.filter(({ file }) => isOurs(file)) };
    });
  }

  #blobs(ids: string[]): Map<string, Buffer> {
    const output = run(
      this.#folder,
      ["cat-file", "--batch", "--buffer"],
      [...new Set(ids)].map((id) => `${id}\n`).join(""),
    );
    const blobs = new Map<string, Buffer>();
    for (let at = 0; at < output.length;) {
      const start = output.indexOf("\n", at) + 1;
      const [id = "", kind, size] = output.toString("latin1", at, start - 1).split(" ");
      if (kind !== "blob") throw new Failure(`This clone lacks the object ${id}. Fetch the whole history.`);
      blobs.set(id, output.subarray(start, start + Number(size)));
      at = start + Number(size) + 1;
    }
    return blobs;
  }
}
