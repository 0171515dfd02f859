import { err, ok, type Result } from "../../lib/result.js";
import { fold } from "./fold.js";

const MONTH_NAMES = [
  "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
  "january february march april may june july august september october november december",
];

/** Whole and in three letters, each with its number. */
const MONTHS = new Map(
  MONTH_NAMES.flatMap((names) =>
    names.split(" ").flatMap((name, index) => [name, name.slice(0, 3)].map((each) => [each, `${index + 1}`] as const)),
  ),
);

const WITH_TIME = /^(.+?)(?:,? |T)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(Z|[+-]\d\d:\d\d)?$/i;

const exists = (time: string): boolean => new Date(`${time}Z`).toJSON()?.startsWith(time) ?? false;

const two = (number: string | number): string => String(number).padStart(2, "0");

/** A date as people type it, day first or year first, as ISO 8601. A time is kept unless it is midnight. */
export function readDate(text: string): Result<string, string> {
  const [, day = text, hour = "0", minute = "00", second = "00", half, zone = ""] = WITH_TIME.exec(text) ?? [];
  const date = readDay(day);
  if (!date.ok) return err(`"${text}" ${date.error}`);
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : hour;
  const time = `${two(hours)}:${minute}:${second}`;
  if (!exists(`2000-01-01T${time}`)) return err(`"${text}" has a time that does not exist.`);
  return ok(time === "00:00:00" ? date.value : `${date.value}T${time}${zone.toUpperCase()}`);
}

function readDay(text: string): Result<string, string> {
  if (/^\d{5}([.,]\d+)?$/.test(text)) return err("is a spreadsheet's count of days. Format the column as dates.");
  const parts = text
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3")
    .replace(/[º°]|(?<=\d)(st|nd|rd|th)\b|\bde\b/gi, " ")
    .split(/[\s/.,-]+/)
    .filter(Boolean);
  const [first = "", second = "", third = ""] = parts;
  const [year, month, day] = /^\d{4}$/.test(first)
    ? [first, second, third]
    : MONTHS.has(fold(first))
      ? [third, first, second]
      : [third, second, first];
  const date = `${year}-${two(MONTHS.get(fold(month)) ?? month)}-${two(day)}`;

  if (parts.length !== 3 || !/^\d+-\d\d-\d\d$/.test(date)) return err("is not a date. Write it as 31/03/2026.");
  if (year.length === 2) return err("does not say its century. Write the year with four digits.");
  if (exists(`${date}T00:00:00`) && !date.startsWith("0")) return ok(date);
  return err(`is not in the calendar.${Number(month) > 12 ? " The day comes first, as in 31/03/2026." : ""}`);
}
