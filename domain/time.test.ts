import { expect, test } from "vitest";
import { isTimeZone, localTime } from "./time.js";

test("the year is the zone's, and midnight is hour zero", () => {
  const time = new Date("2027-01-01T00:30:00Z");
  expect(localTime(time, "America/Sao_Paulo")).toEqual({
    year: "2026",
    month: "12",
    day: "31",
    clock: "21:30:00",
    offset: "UTC-03:00",
  });
  expect(localTime(time, "UTC")).toEqual({ year: "2027", month: "01", day: "01", clock: "00:30:00", offset: "UTC" });
  expect(isTimeZone("America/São Paulo")).toBe(false);
});
