// A CSV file as rows of named cells.
import { openAsBlob } from "node:fs";
import { stat } from "node:fs/promises";
import { text as readText } from "node:stream/consumers";
import { CsvError, parse } from "csv-parse/sync";
import { Failure } from "../failure.js";
import { count } from "../output.js";
import { type Column, columnOf, isFileHeading } from "./columns.js";
import type { Mistake } from "./mistake.js";

const MAX_BYTES = 100 * 2 ** 20;
const MAX_ROWS = 200_000;
const MAX_COLUMNS = 16_384;
/** Titles and notes may stand above the headings, on up to this many lines. */
const MAX_PREAMBLE = 50;

export interface SheetRow {
  line: number;
  /** Those that are not empty. */
  cells: Map<Column, string>;
}

interface Line {
  line: number;
  values: string[];
}

export async function readSheet(path: string, encoding: string): Promise<{ rows: SheetRow[]; mistakes: Mistake[] }> {
  const [header, ...lines] = split(path, (await decode(path, encoding)).replace(/\r\n?/g, "\n"));
  if (!header || lines.length === 0) throw new Failure(`${path} has no rows below its headings.`, 1);

  const mistakes: Mistake[] = [];
  const seen = new Set<Column>();
  const columns = header.values.map((heading) => {
    if (!heading) return undefined;
    const column = columnOf(heading);
    const detail = column.ok ? seen.has(column.value) && "This column comes twice. Keep one." : column.error;
    if (detail) mistakes.push({ line: header.line, column: heading, detail });
    return column.ok && seen.add(column.value) ? column.value : undefined;
  });

  const rows = lines.flatMap(({ line, values }): SheetRow[] => {
    const stray = values.find((value, index) => value && !header.values[index]);
    if (stray) {
      const detail = `"${stray}" is under no heading. If a cell holds the separator, put that cell in double quotes.`;
      mistakes.push({ line, column: null, detail });
      return [];
    }
    const cells = values.flatMap((value, index) => (value && columns[index] ? [[columns[index], value] as const] : []));
    return [{ line, cells: new Map(cells) }];
  });
  return { rows, mistakes };
}

async function decode(path: string, encoding: string): Promise<string> {
  if (/\.(xls[xmb]?|ods|numbers)$/i.test(path)) throw new Failure(`${path} is a workbook. Save it as "CSV UTF-8".`, 1);
  const file = await stat(path);
  if (!file.isFile()) throw new Failure(`${path} is not a file.`);
  if (file.size > MAX_BYTES) throw new Failure(`${path} is over ${MAX_BYTES / 2 ** 20} MB. Split it.`, 1);
  const decoder = new TextDecoderStream(encoding, { fatal: true });
  return readText((await openAsBlob(path)).stream().pipeThrough(decoder)).catch(() => {
    const advice = `Save it as "CSV UTF-8", or name its encoding: Excel's plain "CSV" needs --encoding windows-1252.`;
    throw new Failure(`${path} is not in ${encoding.toUpperCase()}. ${advice}`, 1);
  });
}

/** The headings' line and those below it that have anything in them. The separator is the one that the headings use. */
function split(path: string, text: string): Line[] {
  const top = text.split("\n", MAX_PREAMBLE + 1);
  const above = top.findIndex((line) =>
    line
      .replaceAll('"', "")
      .split(/[;,\t|]/, MAX_COLUMNS)
      .some(isFileHeading),
  );
  if (above < 0) throw new Failure(`${path} has no column named "file", which holds each PDF's path.`, 1);
  const delimiter = [";", "\t", ",", "|"].find((each) => top[above]?.includes(each)) ?? ";";

  const lines: Line[] = [];
  let line = above + 1;
  const keep = (record: string[], { lines: read }: { lines: number }): null => {
    // A line break inside a cell is only its layout.
    const values = record.map((value) =>
      value
        .replace(/[\t\n\v]+/g, " ")
        .trim()
        .normalize("NFC"),
    );
    if (values.some(Boolean)) lines.push({ line, values });
    if (lines.length > MAX_ROWS + 1) throw new Failure(`${path} has over ${count(MAX_ROWS, "row")}. Split it.`, 1);
    line = above + read + 1;
    return null;
  };
  try {
    const body = text.slice(top.slice(0, above).reduce((length, each) => length + each.length + 1, 0));
    parse(body, { delimiter, ltrim: true, relax_quotes: true, relax_column_count: true, on_record: keep });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new Failure(`${path}, line ${line}: a cell starts with a double quote that is never closed.`, 1);
  }
  return lines;
}
