import fc from "fast-check";
import { expect, test } from "vitest";
import { canRead, levelAt, LEVELS } from "./access.js";

const now = new Date("2030-06-01T00:00:00Z");
const position = fc.constantFrom(
  { unitId: "desk", agencyId: "finance" },
  { unitId: "ledger", agencyId: "finance" },
  { unitId: "clinic", agencyId: "health" },
);
const reader = fc.record({ userId: fc.constantFrom("a", "b"), positions: fc.array(position, { maxLength: 2 }) });
const grant = fc.constantFrom({ userId: "a", unitId: null }, { userId: null, unitId: "clinic" });
const document = fc.record({
  capturedAt: fc.constant(now),
  position: fc.option(position),
  grants: fc.array(grant, { maxLength: 2 }),
});
const at = (level, who, what) => canRead(who, { ...what, access: { level, years: 5 } }, "organization", now);

test("a stricter level admits nobody whom a looser one refuses", () => {
  fc.assert(
    fc.property(fc.option(reader), document, (who, what) => {
      const admitted = LEVELS.map((level) => at(level, who, what));
      expect(admitted).toEqual(admitted.toSorted().toReversed());
      expect(admitted[0]).toBe(true);
    }),
  );
});

test("a secret document is open to the users granted it, and to no position or unit", () => {
  fc.assert(
    fc.property(reader, document, (who, what) => {
      expect(at("secret", who, what)).toBe(what.grants.some(({ userId }) => userId === who.userId));
    }),
  );
});

test("a grant to a unit opens a document of another unit", () => {
  const nurse = { userId: "b", positions: [{ unitId: "clinic", agencyId: "health" }] };
  const memo = { capturedAt: now, position: { unitId: "desk", agencyId: "finance" } };
  expect(at("unit", nurse, { ...memo, grants: [] })).toBe(false);
  expect(at("unit", nurse, { ...memo, grants: [{ userId: null, unitId: "clinic" }] })).toBe(true);
});

test("a classification ends at the very instant of its anniversary", () => {
  const plan = { access: { level: "classified", years: 15 }, capturedAt: new Date("2026-03-31T12:00:00Z") };
  expect(levelAt(plan, "unit", new Date("2041-03-31T11:59:59.999Z"))).toBe("classified");
  expect(levelAt(plan, "unit", new Date("2041-03-31T12:00:00Z"))).toBe("unit");
});
