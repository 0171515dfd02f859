// What a row's cells mean.
import { CaptureRequest } from "../../api/captures/request.js";
import { validate } from "../../api/http/validate.js";
import type { Kind, Level, Scan } from "../../lib/client/index.js";
import { err, ok, type Result } from "../../lib/result.js";
import { words } from "../../render/words.js";
import type { Request, Terms } from "../capture/run.js";
import { nameOf } from "../files.js";
import type { Column } from "./columns.js";
import { readDate } from "./dates.js";
import { fold } from "./fold.js";
import type { Mistake } from "./mistake.js";
import type { SheetRow } from "./sheet.js";

export interface Row {
  line: number;
  /** As written, but with forward slashes. */
  file: string;
  request: Request;
}

type Reader<Value> = (text: string) => Result<Value, string>;

/** By the API's word, or by the one that the metadata page shows. */
function choice<Value extends string>(labels: Record<Value, string>): Reader<Value> {
  const known = Object.entries<string>(labels);
  return (text) => {
    const found = known.find((names) => names.some((name) => fold(name) === fold(text)));
    return found ? ok(found[0] as Value) : err(`"${text}" is not one of: ${Object.keys(labels).join(", ")}.`);
  };
}

const readLevel = choice<Level>(words["pt-BR"].levels);
const readKind = choice<Kind>(words["pt-BR"].kinds);

const readYears: Reader<number> = (text) =>
  /^\d{1,3}([.,]0+)?$/.test(text) ? ok(parseInt(text)) : err(`"${text}" is not a whole number.`);

const readKey: Reader<string> = (text) =>
  /^\d([.,]\d+)?E\+\d\d$/.test(text)
    ? err(`"${text}" is a long number whose digits the spreadsheet dropped. Format the column as text.`)
    : ok(text);

/** The column that a field of the API's request comes from. */
export const columnFor = (field: string): string => field.replace(/^access\.level$/, "access").replace(/^access\./, "");

/** `defaults` fill the empty cells. A row with mistakes still gives what could be read, so that the rest is checked too. */
export function readRow({ line, cells }: SheetRow, defaults: Terms): { row: Row; mistakes: Mistake[] } {
  const mistakes: Mistake[] = [];
  const blame = (column: string, detail: string): undefined => void mistakes.push({ line, column, detail });
  function read<Value>(column: Column, reader: Reader<Value>): Value | undefined {
    const text = cells.get(column);
    const value = text === undefined ? undefined : reader(text);
    return value && (value.ok ? value.value : blame(column, value.error));
  }
  const group = (prefix: string, reader: (key: string) => Reader<string>): Record<string, string> | undefined => {
    const pairs = [...cells.keys()].flatMap((column) => {
      const key = column.slice(prefix.length);
      const value = column.startsWith(prefix) ? read(column, reader(key)) : undefined;
      return value === undefined ? [] : [[key, value] as const];
    });
    return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
  };

  const file = cells.get("file")?.replaceAll("\\", "/") ?? blame("file", "It is empty. Name the PDF.") ?? "";
  const ownLevel = read("access", readLevel);
  // The options' legal basis and term belong to the options' level.
  const access = (ownLevel ?? defaults.access?.level) === defaults.access?.level ? defaults.access : undefined;
  const level = ownLevel ?? access?.level;
  const legalBasis = cells.get("legalBasis") ?? access?.legalBasis;
  const years = read("years", readYears) ?? access?.years;
  if (!level && !cells.has("access") && (legalBasis || years))
    blame("access", "It is empty, and a legal basis or a term needs secret or classified.");
  const scan: Scan | undefined = group("scan.", (key) => (key === "scannedAt" ? readDate : ok));

  const kind = read("kind", readKind) ?? defaults.kind ?? (scan && "scan");
  if (scan && kind !== "scan") blame("kind", `It is ${kind}, but the row describes a scan.`);

  const request: Request = {
    name: cells.get("name") ?? (nameOf(file) || "?"),
    class: cells.get("class") ?? defaults.class,
    role: cells.get("role") ?? defaults.role,
    kind,
    access: level && { level, legalBasis, years },
    signers: defaults.signers,
    externalId: read("externalId", readKey),
    producedAt: read("producedAt", readDate)?.slice(0, 10),
    scan,
    attributes: group("attributes.", () => ok),
  };
  const checked = validate(CaptureRequest, { ...request, uploadId: "later" });
  if (!checked.ok) for (const { field, detail } of checked.error) blame(columnFor(field), detail);
  return { row: { line, file, request }, mistakes };
}

/** A row under the names of its columns. */
export function asUnderstood({ line, file, request: { access, ...request } }: Row): object {
  return { line, file, ...request, access: access?.level, legalBasis: access?.legalBasis, years: access?.years };
}
