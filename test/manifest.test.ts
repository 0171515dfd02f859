import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { cliFor } from "./support/cli.js";
import { newPdf } from "./support/pdf.js";
import { folderWith, lacre, newTenant, scratch, sql } from "./support/stack.js";

let slug, clerk;
beforeAll(async () => ({ slug, clerk } = await newTenant("clerk")));

async function archive(sheet, files = {}) {
  const pdfs = { "a.pdf": await newPdf(), "caixa/Ofício.pdf": await newPdf() };
  return join(folderWith({ ...pdfs, ...files, "lista.csv": sheet }), "lista.csv");
}

async function run(manifest, ...options) {
  const ended = await lacre.run(["capture", "--manifest", manifest, "--json", ...options], {
    LACRE_API_KEY: clerk.key,
  });
  return { ...ended, json: ended.stdout && JSON.parse(ended.stdout) };
}

const operations = async () => (await sql("SELECT FROM operations WHERE tenant_id = $1", [slug])).length;

describe("a spreadsheet", () => {
  const CLEAN = `file,name,class,access,legalBasis,externalId,producedAt,scan.place,attributes.setor
a.pdf,"Ata; ""urgente"" – 1, 2",2,secret,personal,007,2026-03-01,São Luís,Obras
caixa/Ofício.pdf,,,,,,,,
`;
  const EXCEL = `FILE;Name;CLASS;Access;LEGALBASIS;ExternalID;PRODUCEDAT;Scan.Place;ATTRIBUTES.SETOR;;\r
a.pdf;"Ata; ""urgente"" – 1, 2";2;Secret;personal;007;01/03/2026;São Luís;Obras;;\r
caixa\\Ofício.pdf;;;;;;;;;;\r
;;;;;;;;;;\r
`;
  const TYPED = `Arquivo\tNome\tClasse\tAcesso\tFundamento legal\tID externo\tData do documento\tDigitalizacao.Local\tAtributos.setor
a.pdf \t Ata; "urgente" – 1, 2\t2\tSIGILOSO\tpersonal\t007\t1º de março de 2026\tSão Luís\tObras
caixa/Ofício.pdf`;

  test.each([
    ["clean", CLEAN, []],
    ["as Excel saves CSV UTF-8", `\uFEFF${EXCEL}`, []],
    ["as Excel saves plain CSV", Buffer.from(EXCEL.replace("–", "\x96"), "latin1"), ["--encoding", "windows-1252"]],
    ["typed in Portuguese on a Mac", TYPED.normalize("NFD"), []],
  ])("is understood the same, %s, and a dry run sends nothing", async (_, sheet, options) => {
    const before = await operations();
    expect((await run(await archive(sheet), "--dry-run", ...options)).json).toEqual([
      {
        line: 2,
        file: "a.pdf",
        name: 'Ata; "urgente" – 1, 2',
        class: "2",
        access: "secret",
        legalBasis: "personal",
        kind: "scan",
        externalId: "007",
        producedAt: "2026-03-01",
        scan: { place: "São Luís" },
        attributes: { setor: "Obras" },
      },
      { line: 3, file: "caixa/Ofício.pdf", name: "Ofício" },
    ]);
    expect(await operations()).toBe(before);
  });

  test("with mistakes captures nothing, and names the line of each", async () => {
    const before = await operations();
    const { status, json, stderr } = await run(
      await archive(`Inventário de 2026

file;name;class;access;externalId;producedAt;acess
A.PDF;"Duas
linhas";;;k1
b.pdf;;;;k1
a.pdf;;9;;;31/02/2026
a.pdf;;2;secret;1,23457E+15
a.pdf;;;open;;01/03/26
a.pdf;Ata;;;;;;sobra
;${"x".repeat(1001)}`),
    );
    expect(json.errors.map(({ line, column }) => `${line} ${column}`).join(", ")).toBe(
      "3 acess, 6 file, 6 externalId, 7 producedAt, 7 class, 8 externalId, 8 legalBasis, 9 access, 9 producedAt, 10 null, 11 file, 11 name",
    );
    expect(stderr).toContain("lista.csv, line 6: file: b.pdf does not exist.");
    expect([status, await operations()]).toEqual([1, before]);
  });

  test.each([
    ["--encoding windows-1252", Buffer.from("file;name\na.pdf;Ofício", "latin1")],
    ['no column named "file"', "path;name\na.pdf;Ata"],
    ["no rows", "file;name\n;\n"],
    ["line 3: a cell starts with a double quote", 'file;name\na.pdf;Ata\na.pdf;"Ata\na.pdf;Ata'],
    ["over 200,000 rows", `file\n${"a.pdf\n".repeat(200_001)}`],
  ])("that cannot be read says: %s", async (message, sheet) => {
    expect(await run(await archive(sheet))).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  });

  test("can be checked with no server", async () => {
    const alone = cliFor(join(scratch, "home with no stack"));
    expect(await alone.run(["capture", "--manifest", await archive(CLEAN), "--dry-run"])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("legal bases were not checked"),
    });
  });
});

describe("an import", () => {
  test("captures each row on its terms, and reports in a spreadsheet that runs no formula", async () => {
    const manifest = await archive(
      "file;access;externalId;producedAt\na.pdf;public;=1+1;31/03/2026\na.pdf;;twin\nCAIXA/ofício.PDF\nbad.pdf",
      { "bad.pdf": "text" },
    );
    const [report, out] = [join(manifest, "../report.csv"), join(manifest, "../sealed")];
    const { status, json } = await run(manifest, "--access", "unit", "--report", report, "--out", out);
    expect([status, ...json.map(({ state }) => state)]).toEqual([1, "completed", "completed", "completed", "failed"]);
    expect(
      await Promise.all(json.slice(0, 2).map(({ documentId }) => clerk.client.document(documentId))),
    ).toMatchObject([
      { name: "a", access: { level: "public" }, externalId: "=1+1", producedAt: "2026-03-31" },
      { access: { level: "unit" }, externalId: "twin" },
    ]);
    expect(existsSync(join(out, `${json[2].register}.pdf`))).toBe(true);
    const lines = readFileSync(report, "utf8").split("\r\n");
    expect(lines[0]).toMatch(/^\uFEFFline;file;externalId;state;register/);
    expect(lines[1]).toContain(`2;a.pdf;'=1+1;completed;${json[0].register}`);
    expect(lines[4]).toContain("5;bad.pdf;;failed;;;no;not_a_pdf");
    expect(await run(manifest, "--report", manifest)).toMatchObject({ status: 2, stdout: "" });
  });

  test("that is killed resumes, and captures each row once", async () => {
    const rows = Array.from({ length: 260 }, (_, index) => `a.pdf;row-${index}`);
    const manifest = await archive(["file;externalId", ...rows, "caixa/Ofício.pdf"].join("\n"));
    const before = await operations();
    const { child, ended } = lacre.begin(["capture", "--manifest", manifest], { LACRE_API_KEY: clerk.key });
    await expect.poll(operations, { interval: 10 }).toBeGreaterThan(before + 210);
    child.kill("SIGKILL");
    await ended;

    const { status, json } = await run(manifest);
    expect(json.filter(({ skipped }) => skipped).length).toBeGreaterThan(210);
    expect([status, new Set(json.map(({ register }) => register)).size, await operations()]).toEqual([
      0,
      261,
      before + 261,
    ]);
  });
});
