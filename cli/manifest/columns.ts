import { err, ok, type Result } from "../../lib/result.js";
import { fold } from "./fold.js";

/** Each column, and what a spreadsheet in Portuguese may call it. */
const COLUMNS = {
  file: "arquivo",
  name: "nome",
  class: "classe",
  access: "acesso",
  legalBasis: "fundamento legal",
  years: "anos",
  role: "cargo",
  kind: "origem",
  externalId: "id externo",
  producedAt: "data do documento",
  "scan.subject": "digitalização.assunto",
  "scan.author": "digitalização.autor",
  "scan.scannedAt": "digitalização.data",
  "scan.scannedBy": "digitalização.responsável",
  "scan.place": "digitalização.local",
  "scan.documentType": "digitalização.tipo documental",
} as const;

export type Column = keyof typeof COLUMNS | `attributes.${string}`;

const BY_HEADING = new Map(
  Object.entries(COLUMNS).flatMap((names) => names.map((name) => [fold(name), names[0] as Column] as const)),
);

/** An unknown heading is an error: passing over a misspelt `access` would leave a document open. */
export function columnOf(heading: string): Result<Column, string> {
  const [, prefix = "", key = ""] = /^([^.]*)\.\s*(.+)$/.exec(heading) ?? [];
  if (["attributes", "atributos"].includes(fold(prefix))) {
    // In a heading that is all capitals, they say nothing of the key.
    return ok(`attributes.${heading === heading.toUpperCase() ? key.toLowerCase() : key}` as const);
  }
  const column = BY_HEADING.get(fold(heading));
  return column
    ? ok(column)
    : err(`There is no such column. Use ${Object.keys(COLUMNS).join(", ")}; or keep it as attributes.${heading}.`);
}

export const isFileHeading = (heading: string): boolean => BY_HEADING.get(fold(heading)) === "file";
