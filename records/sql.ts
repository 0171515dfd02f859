import { readFileSync } from "node:fs";
import type { Tx } from "../adapters/database.js";

/** A query kept in a file of its own. Parameters are `$1`, `$2` and so on. */
export function namedQuery<Row>(file: URL): (tx: Tx, ...parameters: unknown[]) => Promise<Row[]> {
  const sql = readFileSync(file, "utf8");
  return (tx, ...parameters) => tx.$queryRawUnsafe<Row[]>(sql, ...parameters);
}
