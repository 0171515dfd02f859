import fc from "fast-check";
import { test } from "vitest";
import { canRead, LEVELS, OPEN_LEVELS } from "./access.js";
import { keysOfDocument, keysOfReader } from "./access-keys.js";

// Users, units and agencies share their ids, as a tenant's may.
const id = fc.constantFrom("a", "b", "public");
const position = fc.record({ unitId: id, agencyId: id });
const readers = fc.option(fc.record({ userId: id, positions: fc.array(position, { maxLength: 2 }) }));
const grant = fc
  .tuple(id, fc.boolean())
  .map(([to, isUser]) => ({ userId: isUser ? to : null, unitId: isUser ? null : to }));
const documents = fc.record({
  access: fc.constantFrom(...LEVELS).map((level) => ({ level, years: level === "classified" ? 5 : undefined })),
  capturedAt: fc.constantFrom(new Date("2020-01-01"), new Date("2021-01-01"), new Date("2022-01-01")),
  position: fc.option(position),
  grants: fc.array(grant, { maxLength: 2 }),
});

test("a reader and a document have a key in common exactly when the access rule allows the read", () => {
  const now = new Date("2026-01-01");
  const agrees = (reader, document, tenantDefault) => {
    const [held, needed] = [keysOfReader(reader, tenantDefault), keysOfDocument(document)];
    const share = (kind) => held[kind].some((key) => needed[kind].includes(key));
    const opens = share("keys") || (needed.classifiedUntil <= now && share("laterKeys"));
    return opens === canRead(reader, document, tenantDefault, now);
  };
  fc.assert(fc.property(readers, documents, fc.constantFrom(...OPEN_LEVELS), agrees), { numRuns: 10_000 });
});
