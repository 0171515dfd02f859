import fc from "fast-check";
import pLimit from "p-limit";
import { beforeAll, describe, expect, test } from "vitest";
import { newPdf, pdfOf } from "./support/pdf.js";
import { findable, searchServer } from "./support/search.js";
import { lacre, newTenant, sql } from "./support/stack.js";

const PAIRS =
  "licitação/licitações edital/editais papel/papéis útil/úteis imóvel/imóveis civil/civis valor/valores juiz/juízes mês/meses país/países bem/bens órgão/órgãos pão/pães mãe/mães lei/leis classe/classes espécie/espécies lençol/lençóis"
    .split(" ")
    .map((pair) => pair.split("/"));
const unaccented = (text) => text.normalize("NFD").replace(/\p{M}/gu, "");

let slug, clerk, nurse, tender, lease, singulars, plurals;
beforeAll(async () => {
  ({ slug, clerk, nurse } = await newTenant("clerk", "nurse"));
  [tender, lease, singulars, plurals] = await Promise.all([
    findable(
      clerk,
      pdfOf("Aviso", "O pregão eletrônico nº2026/0042 teve como vencedora a empresa de CNPJ 12.345.678/0001-95."),
      {
        name: "Ata <b>final</b> do certame",
        signers: [{ user: "clerk" }],
        attributes: { setor: "Almoxarifado" },
      },
    ),
    findable(
      clerk,
      pdfOf("Aviso eletrônico sobre o pregão, anulado: guarda-chuvas do CNPJ 98765432000110 e de AB.CDE.123/0001-77"),
      {
        name: "Contrato aluguel",
        class: "2",
      },
    ),
    ...[0, 1].map((form) => findable(clerk, pdfOf(PAIRS.map((pair) => pair[form]).join(" ")))),
  ]);
});

describe("a search", () => {
  test.each(PAIRS)("finds %s and %s by either, in any case, with or without accents", async (...forms) => {
    for (const q of forms.flatMap((form) => [form, unaccented(form).toUpperCase(), form.normalize("NFD")]))
      expect([q, ...(await clerk.finds(q)).toSorted()]).toEqual([q, ...[singulars, plurals].toSorted()]);
  });

  test.each([
    ["pregão eletrônico", "tender lease"],
    ['"pregao eletronico"', "tender"],
    ["“pregão eletrônico”", "tender"],
    ['"pregão eletrônico', "tender"],
    ["pregão -anulados", "tender"],
    ['pregão -"pregão eletrônico"', "lease"],
    ["aviso certame", "tender"],
    ["contrato de aluguel", "lease"],
    ["2026/0042", "tender"],
    ["20260042", "tender"],
    ["0042", "tender"],
    ['"eletrônico nº 2026/0042 teve"', "tender"],
    ["2026/0043", ""],
    ["12345678000195", "tender"],
    ["98.765.432/0001-10", "lease"],
    ["abcde123000177", "lease"],
    ['"guarda chuva"', "lease"],
    ["almoxarifado", "tender"],
    ["pregão OR inexistente", ""],
    ["preg*", ""],
    ["***", ""],
  ])("for %s finds: %s", async (q, expected) => {
    const names = { [tender]: "tender", [lease]: "lease" };
    expect((await clerk.finds(q)).map((id) => names[id]).join(" ")).toBe(expected);
  });

  test("takes any text, and never as syntax", async () => {
    const syntax = fc.string({ unit: fc.constantFrom(...'"-+*?:\\/(){}[]~^!&|<>= \0aé1.', "AND", "about:") });
    const isAnswered = async (q) => (await clerk.get(`/v1/search?${new URLSearchParams({ q })}`)).status === 200;
    await fc.assert(fc.asyncProperty(fc.oneof(syntax, fc.string({ unit: "binary" })), isAnswered), { numRuns: 150 });
    for (const q of ["a ".repeat(5_000), `"${"1.".repeat(5_000)}"`, "x".repeat(10_000)])
      expect(await isAnswered(q)).toBe(true);
    expect((await clerk.get("/v1/search?q=%ED%A0%80%ZZ")).status).toBe(200);
  });

  test("says where it matched, with page numbers, in plain text", async () => {
    const [hit] = (await clerk.client.search({ q: "finais vencedoras almoxarifado" })).items;
    expect(hit.matched).toEqual(["metadata", "content"]);
    const marked = ({ field, page, text, matches }) => [
      field,
      page,
      ...matches.map(({ start, end }) => text.slice(start, end)),
    ];
    expect(hit.highlights.map(marked)).toEqual([
      ["metadata", undefined, "final"],
      ["attributes", undefined, "Almoxarifado"],
      ["text", 2, "vencedora"],
    ]);
    expect(hit.highlights[0].text).toBe("Ata <b>final</b> do certame");
    expect(await nurse.finds(hit.register.toLowerCase())).toEqual([tender]);
  });

  test("filters, counts and pages", async () => {
    const { capturedAt } = await clerk.client.document(tender);
    const day = new Date(capturedAt).toLocaleDateString("sv", { timeZone: "America/Manaus" });
    await sql("UPDATE tenants SET time_zone = 'america/manaus' WHERE id = $1", [slug]);
    expect(await clerk.finds("aviso", { class: "2" })).toEqual([lease]);
    expect(await clerk.finds("", { signer: "clerk", capturer: "clerk", from: day, to: day })).toEqual([tender]);
    expect(await clerk.finds("", { capturer: "nurse" })).toEqual([]);
    expect(await clerk.finds("", { to: "2020-01-01" })).toEqual([]);
    expect(await clerk.finds("certame", { from: capturedAt, to: capturedAt })).toEqual([tender]);

    const first = await clerk.client.search({ q: "-anulado", limit: 2 });
    expect(first).toMatchObject({ total: 3, facets: { class: [{ value: "1.10", count: 3 }], signer: [{ count: 1 }] } });
    const second = await clerk.client.search({ q: "-anulado", limit: 2, cursor: first.next });
    expect([...first.items, ...second.items].map(({ id }) => id).toSorted()).toEqual(
      [tender, singulars, plurals].toSorted(),
    );
    expect(second.next).toBeNull();
  });

  test("sees no other tenant's documents", async () => {
    const other = await newTenant("clerk");
    expect(await other.clerk.finds("")).toEqual([]);
    const id = await findable(other.clerk, pdfOf("Aviso"), { access: { level: "public" } });
    expect(await other.clerk.finds("aviso")).toEqual([id]);
    expect(await clerk.finds("aviso")).not.toContain(id);
  });

  test("runs from the command line", async () => {
    const output = await lacre.ok(["search", "aviso", "pregão eletrônico", "--from", "01/01/2020"], {
      LACRE_API_KEY: clerk.key,
    });
    expect(output).toMatch(
      /^\d{4}-\w{6} {2}Ata .*\n {4}p\. 1: \[Aviso\]\n {4}p\. 2: O \[pregão\]? \[?eletrônico\].*\n$/,
    );
  });
});

describe("lacre reindex", () => {
  const indices = async () => Object.keys(await (await searchServer(`/lacre.${slug}.*/_alias`)).json());
  const answers = () =>
    Promise.all([clerk, nurse].flatMap(({ client }) => ["", "pregões ata", "leis"].map((q) => client.search({ q }))));

  test("gives the same results after the index is deleted", async () => {
    const before = await answers();
    for (const index of await indices()) await searchServer(`/${index}`, { method: "DELETE" });
    expect(await clerk.get("/v1/search")).toMatchObject({ status: 503, body: { code: "index_missing" } });
    expect(await lacre.json(["reindex", "--tenant", slug])).toMatchObject({ documents: 4, failed: [] });
    expect(await answers()).toEqual(before);
  });

  test("misses nothing that is captured or changed meanwhile, and searches go on", async () => {
    let running = true;
    const reindexing = (async () => {
      for (let round = 0; round < 3; round++) await lacre.ok(["reindex", "--tenant", slug]);
    })().finally(() => (running = false));
    const annulled = [];
    await pLimit(2).map([1, 2], async () => {
      while (running) {
        const { id } = await clerk.captured(await newPdf(1, "simultâneo"));
        annulled.push((await clerk.client.annul(id, { reason: "Teste", version: 1 })).id);
        expect(await clerk.finds("certame")).toEqual([tender]);
      }
    });
    await reindexing;
    await expect
      .poll(async () => (await clerk.client.search({ q: "simultâneo", status: "annulled" })).total)
      .toBe(annulled.length);
    expect(await indices()).toEqual(
      (await sql("SELECT name FROM search_indices WHERE tenant_id = $1", [slug])).map(({ name }) => name),
    );
    expect(await indices()).toHaveLength(1);
  });
});
