import { stringify } from "csv-stringify/sync";
import type { CaptureResult } from "./run.js";

const COLUMNS = ["line", "file", "externalId", "state", "register", "documentId", "skipped", "error", "detail"];

/** As Excel opens it in Brazil with a double click. No cell is taken for a formula. */
export const reportCsv = (results: CaptureResult[]): string =>
  stringify(
    results.map(({ error, skipped, ...result }) => ({
      ...result,
      skipped: skipped ? "yes" : "no",
      error: error?.code,
      detail: error?.detail,
    })),
    {
      columns: COLUMNS,
      header: true,
      bom: true,
      delimiter: ";",
      record_delimiter: "windows",
      escape_formulas: true,
      // A spreadsheet in another locale splits at these, and must not find a formula after one.
      quoted_match: /[,\t\r\n]/,
    },
  );
