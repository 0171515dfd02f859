import { chmodSync, readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { newPdf, onePage, pdfOf, rawPdf, scanOf, stream } from "./support/pdf.js";
import { findable, indexed, textRead } from "./support/search.js";
import { env, lacre, newTenant, scratchFile, serving, sql, unique, whileDown } from "./support/stack.js";

let clerk, nurse;
beforeAll(async () => ({ clerk, nurse } = await newTenant("clerk", "nurse")));

const NOTICE =
  "A Prefeitura comunica aos moradores que a coleta de resíduos passará a ser feita às terças e quintas, conforme o calendário aprovado pela comissão de limpeza urbana. ";
const HELVETICA = "/Type /Font /Subtype /Type1 /BaseFont /Helvetica";

async function pagesOf(file) {
  const { id } = await clerk.captured(await file);
  await textRead(clerk, id);
  return (await clerk.client.text(id)).pages;
}

const progressOf = async (id) => (await sql("SELECT ocr_done FROM texts WHERE document_id = $1", [id]))[0]?.ocr_done;

describe("a document's text", () => {
  test("is the original's, page by page, and is content", async () => {
    const id = await findable(clerk, pdfOf("Primeira ação", "", "Terceira"));
    expect((await clerk.client.text(id)).pages).toEqual(
      ["Primeira ação", "", "Terceira"].map((text, index) => ({ number: index + 1, text, source: "native" })),
    );
    await expect(nurse.client.text(id)).rejects.toMatchObject({ status: 403 });
  });

  test("includes what was typed into a form", async () => {
    const drawn = stream(
      "BT /F 9 Tf 2 4 Td (Requerente) Tj ET",
      `/Subtype /Form /BBox [0 0 150 20] /Resources << /Font << /F << ${HELVETICA} >> >> >>`,
    );
    const field = "<< /Subtype /Widget /FT /Tx /T (nome) /V (Requerente) /Rect [50 100 200 120] /AP << /N 6 0 R >> >>";
    expect(await pagesOf(onePage({ page: "/Annots [5 0 R]", more: [field, drawn] }))).toMatchObject([
      { text: "Requerente" },
    ]);
  });

  test("is found in spite of NUL and lone surrogates", async () => {
    const map = "1 begincodespacerange <00> <ff> endcodespacerange 2 beginbfchar <31> <0000> <32> <D800> endbfchar";
    const id = await findable(
      clerk,
      onePage({
        page: `/Resources << /Font << /F << ${HELVETICA} /ToUnicode 5 0 R >> >> >>`,
        content: stream("BT /F 12 Tf 50 700 Td (anterior 1 intervalo 2 posterior) Tj ET"),
        more: [stream(map)],
      }),
    );
    const [{ text }] = (await clerk.client.text(id)).pages;
    expect([text.isWellFormed(), text.includes("\0"), text.includes("\uFFFD")]).toEqual([true, false, true]);
    expect(await clerk.finds("anterior posterior")).toEqual([id]);
  });

  test("of 10,000 full pages is found by a word on the last", async () => {
    const lines = Array(40)
      .fill("(palavras comuns de um processo administrativo repetidas em cada linha) '")
      .join("\n");
    const page = (extra) => `<< /Type /Page /Parent 2 0 R /Contents [3 0 R ${extra}] >>`;
    const kids = Array.from({ length: 10_000 }, (_, index) => `${index + 5} 0 R`);
    const id = await findable(
      clerk,
      rawPdf(
        "<< /Type /Catalog /Pages 2 0 R >>",
        `<< /Type /Pages /Count 10000 /Kids [${kids.join(" ")}] /MediaBox [0 0 595 842] /Resources << /Font << /F << ${HELVETICA} >> >> >> >>`,
        stream(`BT /F 10 Tf 14 TL 50 800 Td ${lines} ET`),
        stream("BT /F 10 Tf 50 50 Td (derradeira) Tj ET"),
        ...kids.map((_, index) => page(index === 9_999 ? "4 0 R" : "")),
      ),
    );
    expect((await clerk.client.search({ q: "derradeira" })).items).toMatchObject([
      { id, highlights: [{ page: 10_000 }] },
    ]);
  }, 400_000);

  test("that could not be read says why, and leaves it findable by its name", async () => {
    const name = unique("Ilegível");
    const id = await whileDown(["workers"], async () => {
      const sealing = await serving(["relay", "seal"]);
      const document = await clerk.captured(await newPdf(), { name });
      await expect(clerk.client.text(document.id)).rejects.toMatchObject({ status: 409, code: "text_not_ready" });
      await sql("UPDATE documents SET original_sha256 = repeat('0', 64) WHERE id = $1", [document.id]);
      await sealing.stop();
      return document.id;
    });
    const filter = ["--group", "extract", "--key", `${clerk.slug}/${id}`];
    await expect.poll(() => lacre.json(["dlq", "list", ...filter]), { interval: 1_000 }).toHaveLength(1);
    await lacre.ok(["dlq", "discard", ...filter, "--reason", "The file is lost"]);

    expect((await textRead(clerk, id)).text).toEqual({
      state: "unreadable",
      problem: expect.stringContaining("gave it up"),
    });
    await expect(clerk.client.text(id)).rejects.toMatchObject({ status: 422, code: "text_unreadable" });
    expect(await clerk.finds(name)).toEqual([id]);
  });
});

describe("a scan", () => {
  test.each([0, 90, 180])("turned %i° is read in Portuguese, though it has a line of real text", async (turned) => {
    const [page] = await pagesOf(scanOf([NOTICE.repeat(3)], { turned, margin: "Protocolo externo 7788" }));
    expect(page.source).toBe("ocr");
    expect(page.text).toMatch(/coleta de resíduos[^]*Protocolo externo 7788/);
  });

  test("holds up no other document's text, and resumes where it stopped", async () => {
    const words =
      "abacate baunilha caramelo damasco espinafre framboesa gengibre hortelã jabuticaba laranja melancia".split(" ");
    const scan = await scanOf(words.map((word) => `Receita de ${word} para a merenda`));
    await whileDown(["workers"], async () => {
      await serving(["relay", "seal", "extract", "index"]);
      const { id } = await clerk.captured(scan);
      await findable(clerk, newPdf());
      expect((await clerk.client.document(id)).text.state).toBe("ocr");

      const first = await serving(["ocr"]);
      await expect.poll(() => progressOf(id), { interval: 10 }).toBeGreaterThan(0);
      await first.stop("SIGKILL");
      const done = await progressOf(id);
      expect(done).toBeLessThan(words.length);

      const calls = scratchFile("");
      const counting = scratchFile(`#!/bin/sh\necho >> '${calls}'\nexec '${env.LACRE_TESSERACT}' "$@"\n`);
      chmodSync(counting, 0o755);
      await serving(["ocr"], { LACRE_TESSERACT: counting });
      await indexed(clerk, id);
      expect((await clerk.client.text(id)).pages.map(({ text }) => text.split(" ")[2])).toEqual(words);
      expect(readFileSync(calls).length).toBe(words.length - done);
      expect((await clerk.client.search({ q: "gengibres" })).items).toMatchObject([{ id, highlights: [{ page: 7 }] }]);
    });
  }, 400_000);
});
