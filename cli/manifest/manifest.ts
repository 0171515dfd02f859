import { dirname } from "node:path";
import pLimit from "p-limit";
import { type LacreClient, LacreError } from "../../lib/client/index.js";
import { type Terms, termsOf } from "../capture/run.js";
import { Finder } from "./finder.js";
import type { Mistake } from "./mistake.js";
import { columnFor, readRow, type Row } from "./rows.js";
import { readSheet } from "./sheet.js";

export interface Manifest {
  rows: (Row & { path: string })[];
  /** In the order of their lines. With any, no row may be captured. */
  mistakes: Mistake[];
}

/** Reads a spreadsheet and checks every row. With no client, what only the tenant knows is left unchecked. */
export async function readManifest(
  path: string,
  encoding: string,
  defaults: Terms,
  client: LacreClient | undefined,
): Promise<Manifest> {
  const sheet = await readSheet(path, encoding);
  const { mistakes } = sheet;
  const finder = new Finder(dirname(path));
  const keys = new Map<string, number>();
  const rows = sheet.rows.map((cells) => {
    const { row, mistakes: own } = readRow(cells, defaults);
    const { line, file, request } = row;
    mistakes.push(...own);
    const found = file ? finder.find(file) : undefined;
    if (found?.ok === false) mistakes.push({ line, column: "file", detail: found.error });

    const { externalId } = request;
    const first = externalId && keys.get(externalId);
    if (first) mistakes.push({ line, column: "externalId", detail: `Line ${first} has "${externalId}" too.` });
    else if (externalId) keys.set(externalId, line);
    return { ...row, path: found?.ok ? found.value : "" };
  });

  const blamed = new Set(mistakes.map(({ line, column }) => `${line} ${column}`));
  const refusals = client ? await askServer(client, rows) : [];
  const all = [...mistakes, ...refusals.filter(({ line, column }) => !blamed.has(`${line} ${column}`))];
  return { rows, mistakes: all.toSorted((a, b) => a.line - b.line) };
}

/** A dry run lists every wrong field, so one with no upload judges the rest. Rows with the same terms share one. */
async function askServer(client: LacreClient, rows: Row[]): Promise<Mistake[]> {
  const turn = pLimit(8);
  const ask = (terms: Terms): Promise<LacreError["errors"]> =>
    client.dryRun({ ...terms, name: "?", uploadId: "none" }).then(
      () => [],
      (error: unknown) => {
        if (!(error instanceof LacreError) || error.code !== "validation_failed") throw error;
        return error.errors.filter(({ field }) => field !== "uploadId");
      },
    );
  const answers = new Map<string, Promise<LacreError["errors"]>>();
  const mistakes = rows.map(async ({ line, request }) => {
    const terms = termsOf(request);
    const key = JSON.stringify(terms);
    const answer = answers.get(key) ?? turn(ask, terms);
    answers.set(key, answer);
    return (await answer).map(({ field, detail }) => ({ line, column: columnFor(field), detail }));
  });
  return (await Promise.all(mistakes)).flat();
}
