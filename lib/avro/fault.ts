/** A place in a file, counted from one. */
export interface Site {
  file: string;
  line: number;
  column: number;
}

/** The path of what concerns a whole file, and no field in it. */
export const WHOLE_FILE = "(file)";

export const startOf = (file: string): Site => ({ file, line: 1, column: 1 });

/** Why a file is not a valid schema. */
export class Fault extends Error {
  readonly site: Site;
  readonly path: string;

  constructor(site: Site, path: string, message: string) {
    super(message);
    this.site = site;
    this.path = path || WHOLE_FILE;
  }
}

/** What `work` returns, or the fault that it throws. */
export function orFault<Value>(work: () => Value): Value | Fault {
  try {
    return work();
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
}
