import fc from "fast-check";
import { expect, test } from "vitest";
import { parseTenantFile } from "./tenant-file.js";

const CLEAN = `slug: vila
name: Vila São João
agencies:
  - id: saude
    name: Saúde
    units: [{ id: posto, name: Posto }]
users:
  - id: "007"
    name: Agente
    roles:
      - { id: agente, title: Agente, unit: posto, canCapture: false }
classes:
  - { code: "010.10", name: Ofício, default: true }
`;

test.each([
  ["Windows line ends", CLEAN.replaceAll("\n", "\r\n")],
  ["accents as macOS composes them", CLEAN.normalize("NFD")],
  ["no-break spaces", CLEAN.replace("Vila São", "Vila\u00a0São")],
  ["codes that look like numbers, unquoted", CLEAN.replaceAll('"', "")],
  ["other spellings of true and false", CLEAN.replace("false", "No").replace("true", "TRUE")],
  ["choices in another case", `${CLEAN}locale: PT_br\ndefaultAccess: Organization\n`],
  ["keys left empty", `---\n${CLEAN}legalBases:\ntimeZone: ~\n\n`],
])("a file with %s reads as the clean one does", (_, text) => {
  expect(parseTenantFile(text)).toEqual(parseTenantFile(CLEAN));
  expect(parseTenantFile(text).value.classes[0].code).toBe("010.10");
});

test.each([
  ["canCapture: false", "cancapture: false", 11, "users[0].roles[0].cancapture: There is no such key here."],
  ["canCapture: false", "canCapture: talvez", 11, "Must be true or false."],
  ["    name: Agente\n", "", 8, "users[0].name: This is required."],
  ["unit: posto", "unit: sede", 11, 'The file defines no unit "sede".'],
  ['id: "007"', "id: system", 8, "reserved"],
  ["    name: Saúde", "\tname: Saúde", 5, "not valid YAML"],
  ["default: true }", "default: true }\n  - { code: 010.10, name: Outro }", 14, "defined twice"],
  ["default: true }", "default: true }\n  - { code: b, name: Outro, default: true }", 14, "already the default"],
  ["slug: vila", "slug: vila\ntimeZone: Brasilia", 2, "America/Sao_Paulo"],
  ["slug: vila", "slug: vila\ndefaultAccess: secret", 2, "public, organization, unit"],
])("changing %j to %j is a mistake on line %i", (from, to, line, message) => {
  expect(parseTenantFile(CLEAN.replace(from, to)).error).toEqual([{ line, message: expect.stringContaining(message) }]);
});

test("any edit gives a tenant or mistakes on lines that exist, and never an exception", () => {
  fc.assert(
    fc.property(
      fc.nat(CLEAN.length),
      fc.nat(40),
      fc.string({ unit: fc.constantFrom(..."\n :-[]{}&*!|\"'a"), maxLength: 4 }),
      (at, cut, typed) => {
        const text = CLEAN.slice(0, at) + typed + CLEAN.slice(at + cut);
        const { ok, error = [] } = parseTenantFile(text);
        expect(ok).toBe(error.length === 0);
        for (const { line } of error) expect(line).toBeLessThanOrEqual(text.split("\n").length);
      },
    ),
  );
});
