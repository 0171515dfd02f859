import { InvalidArgumentError } from "commander";

const DAY_MS = 86_400_000;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000, d: DAY_MS, y: 365 * DAY_MS };

function readDuration(text: string): number | undefined {
  const [, amount, unit = ""] = /^(\d{1,9}(?:\.\d+)?) ?(ms|s|m|h|d|y)$/.exec(text.trim().toLowerCase()) ?? [];
  const ms = Math.round(Number(amount) * (UNIT_MS[unit] ?? NaN));
  return ms <= 1_000 * 365 * DAY_MS ? ms : undefined;
}

/** In milliseconds. */
export function duration(text: string): number {
  const ms = readDuration(text);
  if (ms === undefined) throw new InvalidArgumentError("It must be a duration such as 500ms, 30s, 15m, 3h or 3d.");
  return ms;
}

const TIME = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;

/** A time, or a duration ago. With no zone it is this machine's. A day alone means its start or its end. */
export const moment =
  (edge: "start" | "end", now = Date.now) =>
  (text: string): Date => {
    const ago = readDuration(text);
    if (ago !== undefined) return new Date(now() - ago);
    const [, year, month, day, time, zone = ""] = TIME.exec(text.trim().toUpperCase()) ?? [];
    const date = new Date(`${year}-${month}-${day}T${time ?? "00:00"}${zone}`);
    // Date reads 30 February as a day in March.
    if (Number.isNaN(date.getTime()) || new Date(`${year}-${month}-${day}`).getUTCDate() !== Number(day)) {
      throw new InvalidArgumentError(
        "It must be year first, as in 2026-03-31 or 2026-03-31T14:05, or a duration ago such as 2h.",
      );
    }
    if (!time && edge === "end") date.setDate(date.getDate() + 1);
    return date;
  };

/** For a person: 90 s is "2m". */
export function roughly(ms: number): string {
  const [unit, size] = Object.entries(UNIT_MS).findLast(([, each]) => ms >= each) ?? ["ms", 1];
  return `${Math.round(ms / size)}${unit}`;
}
