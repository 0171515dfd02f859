import fc from "fast-check";
import { expect, test } from "vitest";
import { readDate } from "./dates.js";

test("a date reads the same however Brazil, or ISO, spells it", () => {
  const dates = fc.date({ min: new Date("1500-01-01"), max: new Date("2200-01-01"), noInvalidDate: true });
  const spellings = [
    ...["short", "medium", "long"].map((dateStyle) => ["pt-BR", { dateStyle }]),
    ["de", {}],
    ["en-GB", { dateStyle: "long" }],
    ["en-US", { dateStyle: "long" }],
    ["sv", {}],
  ];
  const readsBack = (date, [locale, options]) =>
    void expect(readDate(date.toLocaleDateString(locale, { ...options, timeZone: "UTC" })).value).toBe(
      date.toISOString().slice(0, 10),
    );
  fc.assert(fc.property(dates, fc.constantFrom(...spellings), readsBack));
});

test.each([
  ["1/3/2026", "2026-03-01"],
  ["01-MAR-2026", "2026-03-01"],
  ["20260301", "2026-03-01"],
  ["01/03/2026 00:00", "2026-03-01"],
  ["01/03/2026 2:05 PM", "2026-03-01T14:05:00"],
  ["2026-03-01T23:30:00.000-03:00", "2026-03-01T23:30:00-03:00"],
])("%s is %s", (text, date) => expect(readDate(text).value).toBe(date));

test.each([
  ["03/31/2026", "The day comes first"],
  ["29/02/2026", "not in the calendar"],
  ["01/03/26", "century"],
  ["46082", "count of days"],
  ["03/2026", "not a date"],
  ["01/03/2026 25:00", "time"],
])("%s is not guessed at: %s", (text, reason) => expect(readDate(text).error).toContain(reason));
