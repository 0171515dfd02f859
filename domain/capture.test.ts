import { expect, test } from "vitest";
import { checkCapture } from "./capture.js";

const role = (id, userId) => ({ id, userId, unitId: "desk", agencyId: "finance", canCapture: true });
const facts = {
  capturerId: "clerk",
  defaultAccess: "unit",
  roles: [role("clerk-desk", "clerk"), role("chief", "other")],
  users: ["clerk"],
  documentClass: { id: "1", active: true, legalBases: ["personal"], agencies: [] },
  legalBasisLevel: "secret",
};
const codes = (choices, changes = {}) => checkCapture(choices, { ...facts, ...changes }).error?.map(({ code }) => code);

test("the defaults are the only active role and the tenant's class and level", () => {
  expect(checkCapture({}, facts).value).toEqual({
    classId: "1",
    role: { id: "clerk-desk", unitId: "desk", agencyId: "finance" },
    signers: [],
    access: { level: "unit" },
  });
});

test("a capturer who is listed twice signs once", () => {
  const { value } = checkCapture({ signers: [{ user: "clerk" }, { role: "clerk-desk" }] }, facts);
  expect(value.signers).toEqual([{ user: "clerk", role: "clerk-desk" }]);
});

test("naming someone else's role as a signer does not let the capturer act in it", () => {
  expect(codes({ role: "chief", signers: [{ role: "chief" }] })).toEqual(["role_not_allowed"]);
});

test("a legal basis or a term on an open level is refused, not ignored", () => {
  expect(codes({ access: { level: "unit", legalBasis: "personal", years: 5 } })).toEqual([
    "legal_basis_not_allowed",
    "years_invalid",
  ]);
});

test("a tenant with no default class asks for one", () => {
  expect(codes({}, { documentClass: null })).toEqual(["class_not_found"]);
});
