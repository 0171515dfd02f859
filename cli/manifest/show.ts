import { cell, count, type JsonOption, note, report, table } from "../output.js";
import type { Mistake } from "./mistake.js";
import { asUnderstood, type Row } from "./rows.js";

/** A wrong column is wrong on every line, so each thing is said once, with its first lines. */
const MAX_LINES = 10;
const MAX_MESSAGES = 100;

export function showMistakes(path: string, mistakes: Mistake[], options: JsonOption): void {
  const lines = new Map<string, number[]>();
  for (const { line, column, detail } of mistakes) {
    const message = column ? `${column}: ${detail}` : detail;
    if (!lines.get(message)?.push(line)) lines.set(message, [line]);
  }
  for (const [message, at] of [...lines].slice(0, MAX_MESSAGES)) {
    const more = at.length > MAX_LINES ? ` and ${at.length - MAX_LINES} more` : "";
    note(`${path}, line ${at.slice(0, MAX_LINES).join(", line ")}${more}: ${message}`);
  }
  const rest = lines.size > MAX_MESSAGES ? " These are the first; --json lists all." : "";
  note(`${count(mistakes.length, "mistake")}. Nothing was captured.${rest}`);
  report(options, { errors: mistakes }, "");
  process.exitCode = 1;
}

export function showRows(rows: Row[], askedServer: boolean, options: JsonOption): void {
  const lines = rows.map(({ line, file, request }) =>
    [line, file, request.name, request.class, request.access?.level, request.producedAt, request.externalId].map(
      (value) => cell(value ?? null, 40),
    ),
  );
  report(
    options,
    rows.map(asUnderstood),
    table([["LINE", "FILE", "NAME", "CLASS", "ACCESS", "PRODUCED", "EXTERNAL ID"], ...lines]),
  );
  const unchecked = askedServer ? "" : " With no server set, classes, roles and legal bases were not checked.";
  note(`${count(rows.length, "row")}, no mistakes. Nothing was captured.${unchecked}`);
}
