import { join, relative, resolve, sep } from "node:path";
import { WHOLE_FILE } from "../../lib/avro/fault.js";
import type { Problem } from "../../lib/avro/problem.js";

export interface Subject {
  /** Relative to the folder. */
  file: string;
  compatible: boolean;
  problems: Problem[];
}

/** What is wrong with each file of a folder, and the ways of saying it. */
export class Findings {
  readonly #folder: string;
  readonly #problems = new Map<string, Problem[]>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** With no problems, it notes that the file was looked at. */
  add(file: string, problems: Problem[]): void {
    this.#problems.set(file, (this.#problems.get(file) ?? []).concat(problems));
  }

  get count(): number {
    return [...this.#problems.values()].reduce((total, { length }) => total + length, 0);
  }

  subjects(): Subject[] {
    return [...this.#problems.keys()].toSorted().map((file) => {
      const problems = (this.#problems.get(file) ?? []).toSorted((a, b) => a.line - b.line || a.column - b.column);
      return { file, compatible: problems.length === 0, problems };
    });
  }

  /** Each begins with a place that editors and terminals can open. */
  asText(): string {
    return this.#each(
      (path, problem) => `${path}:${problem.line}:${problem.column}  ${titleOf(problem)}\n  ${problem.reason}\n`,
    );
  }

  /** Workflow commands, whose paths start at the repository's root. */
  asAnnotations(root: string): string {
    return this.#each((path, problem) => {
      const file = relative(root, resolve(path)).replaceAll(sep, "/");
      const title = escape(titleOf(problem), /[%\r\n:,]/g);
      const place = `file=${escape(file, /[%\r\n:,]/g)},line=${problem.line},col=${problem.column},title=${title}`;
      return `::error ${place}::${escape(`${file}${problem.path === WHOLE_FILE ? "" : `, ${problem.path}`}: ${problem.reason}`, /[%\r\n]/g)}`;
    });
  }

  #each(line: (path: string, problem: Problem) => string): string {
    return this.subjects()
      .flatMap(({ file, problems }) => problems.map((problem) => line(join(this.#folder, file), problem)))
      .join("\n");
  }
}

function titleOf({ path, rule, against }: Problem): string {
  const kind = against ? `against ${against}` : rule === "invalid" ? "not valid" : `house rule ${rule}`;
  return `${path === WHOLE_FILE ? "" : `${path}  `}[${kind}]`;
}

const escape = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
