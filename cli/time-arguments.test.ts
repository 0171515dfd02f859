import { expect, test } from "vitest";
import { duration, moment } from "./time-arguments.js";

test("durations", () => {
  expect(["500ms", "30s", "15M", "1.5 h", "3d"].map(duration)).toEqual([500, 30_000, 900_000, 5_400_000, 259_200_000]);
  for (const text of ["30", "-1s", "1w", ""]) expect(() => duration(text)).toThrow("such as 500ms");
});

test("a time is a duration ago, or year first; a day alone spans the whole day", () => {
  const [since, until] = [moment("start", () => 7_200_000), moment("end")];
  expect(since("2h")).toEqual(new Date(0));
  expect(since("2026-03-31 14:05-03:00")).toEqual(new Date("2026-03-31T17:05Z"));
  expect([since("2026-03-31"), until("2026-03-31")]).toEqual([new Date(2026, 2, 31), new Date(2026, 3, 1)]);
  for (const text of ["01/02/2026", "2026-02-30", "yesterday"]) expect(() => since(text)).toThrow("year first");
});
