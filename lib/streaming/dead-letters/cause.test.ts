import { expect, test } from "vitest";
import { causeOf } from "./cause.js";

const cause = (error, key = null) => causeOf(error, key && Buffer.from(key));

test.each([
  ["No order 17", "No order 123456"],
  ["Order 0b8c2f1e-aaaa-4bbb-8ccc-0123456789ab is late", "Order ffffffff-0000-4000-8000-fedcba987654 is late"],
  ['No product "chair"', 'No product "long table"'],
  ["connect ETIMEDOUT 10.0.0.1:5432", "connect ETIMEDOUT 192.168.10.20:80"],
  ["Refused at 2026-03-31T10:00:00.000Z", "Refused at 2027-01-01T23:59:59.999Z"],
  ["Cannot write to a@example.com", "Cannot write to bb@example.org"],
  ["Failed\n  at one", "Failed\n  at another"],
])("%j and %j are one cause", (a, b) => expect(cause(a)).toBe(cause(b)));

test("errors that differ only by their own keys are one cause", () => {
  expect(cause("No customer north", "north")).toBe(cause("No customer south", "south"));
});

test.each([
  ["HTTP 500", "HTTP 404"],
  ["No order 17", "No customer 17"],
  ["connect ETIMEDOUT 10.0.0.1:5432", "connect ECONNRESET 10.0.0.1:5432"],
])("%j and %j are two", (a, b) => expect(cause(a)).not.toBe(cause(b)));
