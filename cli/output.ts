export interface JsonOption {
  json?: boolean;
}

/** File names and error texts come from outside, and a terminal would obey the control characters in them. */
const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");

/** A command's result: one JSON value, or text for a person. It is all that goes to stdout. */
export function report({ json }: JsonOption, value: unknown, text: string): void {
  const output = json ? JSON.stringify(value, null, 2) : printable(text);
  if (output) process.stdout.write(`${output}\n`);
}

export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

export const count = (n: number, noun: string): string => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** A value on one line of a table, cut to a width. */
export function cell(value: string | number | null, width = 60): string {
  const text = String(value ?? "-").replace(/\s+/g, " ");
  return text.length > width ? `${text.slice(0, width - 1)}…` : text;
}

/** In this machine's zone, and spelt as `--since` takes it. */
export const localTime = (time: Date): string => time.toLocaleString("sv-SE");
