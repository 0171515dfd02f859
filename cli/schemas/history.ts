import { posix } from "node:path";
import type { Version } from "../../lib/avro/compatibility.js";
import { Fault } from "../../lib/avro/fault.js";
import { Library } from "../../lib/avro/library.js";
import { isNamed } from "../../lib/avro/model.js";
import { type Catalogue, parseCatalogue } from "./catalogue.js";
import { CATALOGUE, isSchemaFile } from "./files.js";
import type { Folder } from "./folder.js";

/** What changed in a folder in one step. Undefined is a removal. */
export interface Revision {
  label: string;
  changes: Map<string, string | Fault | undefined>;
  /** False if the versions that it leaves need not be readable any more. */
  counts: boolean;
}

export interface Past {
  /** For each file of today, its earlier versions, oldest first. */
  versions: Map<string, Version[]>;
  /** In the last revision, and not today. */
  deletedFiles: string[];
  deletedTopics: string[];
  /** Earlier versions that are not schemas, and so cannot be compared. */
  unreadable: { label: string; file: string; fault: Fault }[];
}

type Topics = Map<string, string | undefined>;

const topicsIn = ({ topics = [] }: Catalogue): Topics => new Map(topics.map(({ name, schema }) => [name, schema]));

/**
 * Replays a folder's revisions, oldest first. A file gains a version when it, or a type that it uses, changes. It also
 * inherits the versions of a file that was moved to it, and of one whose topic it took over.
 */
export function trace(revisions: Iterable<Revision>, now: Folder): Past {
  const library = new Library();
  const versions = new Map<string, Version[]>();
  const unreadable: Past["unreadable"] = [];
  /** The files with a version not recorded yet, and the revision that made it. */
  const pending = new Map<string, string>();
  let topics: Topics = new Map();

  const inherit = (from: string, to: string): void =>
    void versions.set(to, [...new Set([...(versions.get(to) ?? []), ...(versions.get(from) ?? [])])]);

  function followTopics(next: Topics): void {
    for (const [topic, file] of next) {
      const before = topics.get(topic);
      if (before && file && before !== file) inherit(before, file);
    }
    topics = next;
  }

  /** Returns the removed files that were not moved. */
  function followMoves(removed: Map<string, string[]>, added: string[], after: Library): string[] {
    const heirs = new Map(added.flatMap((file) => marksOf(file, after).map((mark) => [mark, file] as const)));
    return [...removed].flatMap(([file, marks]) => {
      const heir = marks.map((mark) => heirs.get(mark)).find(Boolean);
      if (heir) inherit(file, heir);
      return heir ? [] : file;
    });
  }

  const marked = (files: string[]): Map<string, string[]> =>
    new Map(files.map((file) => [file, marksOf(file, library)]));

  for (const { label, changes, counts } of revisions) {
    const files = [...changes.keys()].filter(isSchemaFile);
    const removed = marked(files.filter((file) => changes.get(file) === undefined));
    const added = files.filter((file) => !library.files.has(file));
    const formerUsers = library.withUsers(files);
    for (const file of files) library.set(file, changes.get(file));
    for (const file of [...formerUsers, ...library.withUsers(files)]) pending.set(file, label);

    followMoves(removed, added, library);
    const catalogue = changes.has(CATALOGUE) ? parseCatalogue(changes.get(CATALOGUE)) : undefined;
    if (catalogue?.ok) followTopics(topicsIn(catalogue.value.value));
    if (!counts) continue;

    for (const [file, madeIn] of pending) {
      const schema = library.link(file);
      if (schema instanceof Fault) unreadable.push({ label: madeIn, file, fault: schema });
      else if (schema) versions.set(file, (versions.get(file) ?? []).concat({ label: madeIn, schema }));
    }
    pending.clear();
  }

  const removed = marked([...library.files.keys()].filter((file) => !now.texts.has(file)));
  const added = [...now.library.files.keys()].filter((file) => !library.files.has(file));
  const deletedFiles = followMoves(removed, added, now.library);
  const [before, after] = [topics, now.catalogue ? topicsIn(now.catalogue.value) : topics];
  followTopics(after);
  // A file whose every topic has another schema now is no loss: that schema answers for its versions.
  const replaced = new Set([...before].filter(([topic]) => after.get(topic)).map(([, file]) => file));
  return {
    versions,
    unreadable,
    deletedFiles: deletedFiles.filter((file) => !replaced.has(file)),
    deletedTopics: [...before.keys()].filter((topic) => !after.has(topic)),
  };
}

/** What a file is known by after a move, the surest first. */
function marksOf(file: string, library: Library): string[] {
  const root = library.parsed(file)?.root;
  return [...(root && isNamed(root) ? [root.name, ...root.aliases] : []), `/${posix.basename(file)}`];
}
