import { type Fault, type Site, WHOLE_FILE } from "./fault.js";
import { isNamed, type Schema, shortName } from "./model.js";

export type Readers = "new readers" | "old readers";

/** One reason to refuse a file. */
export interface Problem {
  /** The field, such as `items[].price`; or the type's name; or "(file)". */
  path: string;
  /** What is wrong, and the fix. */
  reason: string;
  /** "invalid", "compatibility", "deleted", or a house rule's name. */
  rule: string;
  line: number;
  column: number;
  breaks?: Readers;
  /** The newest earlier version that it clashes with. */
  against?: string;
}

export const problemAt = ({ line, column }: Site, path: string, rule: string, reason: string): Problem => ({
  path,
  reason,
  rule,
  line,
  column,
});

export const invalid = ({ site, path, message }: Fault): Problem => problemAt(site, path, "invalid", message);

export const rootPath = ({ root }: Schema): string => (isNamed(root) ? shortName(root.name) : WHOLE_FILE);
