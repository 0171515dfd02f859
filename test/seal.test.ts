import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import fc from "fast-check";
import jsQR from "jsqr";
import { inspectPdf, limits, SealPool, sealPdf } from "lacre/seal";
import { PDFDocument, PDFName } from "pdf-lib";
import { describe, expect, test } from "vitest";
import {
  archivalPdf,
  changedArea,
  encryptedPdf,
  newPdf,
  onePage,
  rawPdf,
  render,
  stream,
  textOf,
  tool,
} from "./support/pdf.js";
import { CHECK_URL, contentWith, sealed, signer } from "./support/sealing.js";
import { archivalVerdicts } from "./support/signatures.js";
import { scratchFile } from "./support/stack.js";

const refusalOf = async (original) => (await sealPdf(original, contentWith(), signer)).error?.code;

describe("the stamp", () => {
  const square = "0 0 0 rg 150 250 80 80 re f";
  const drawing = (operators) => ({ content: stream(`${square} ${operators}`) });
  test.each([
    ["a plain page", drawing("")],
    ...[90, 180, 270, -90, 450].map((angle) => [
      `a page turned ${angle}°`,
      { ...drawing(""), page: `/Rotate ${angle}` },
    ]),
    [
      "a turn and a crop that are inherited",
      { ...drawing(""), tree: "/MediaBox [0 0 900 900] /CropBox [100 200 700 800] /Rotate 90" },
    ],
    ["a crop box that sticks out of the page", { ...drawing(""), page: "/CropBox [100 200 650 900]" }],
    ["corners in the wrong order, below zero", { ...drawing(""), page: "/MediaBox [300 400 -300 -400]" }],
    ["a poster in units of 10 points", { ...drawing(""), page: "/UserUnit 10" }],
    ["content that leaves states open", drawing("2 0 0 2 0 0 cm q 0.5 0 0 0.5 -200 0 cm q 0 0 10 10 re W n")],
    ["content that pops more than it pushed", drawing("Q Q 0.5 0 0 0.5 0 0 cm")],
    ["content that leaves text invisible", drawing("3 Tr 40 Tc")],
  ])("is blue, upright and in the right margin, and nothing else changes, on %s", async (_, shape) => {
    const original = onePage(shape);
    const copy = await sealed(original);
    const area = changedArea(original, copy);
    expect(area.left).toBeGreaterThan(0.95);
    expect(area.right).toBeLessThan(0.995);
    expect(area.bottom - area.top).toBeGreaterThan(0.2);
    expect((area.top + area.bottom) / 2).toBeCloseTo(0.5, 1);
    expect(area.blue).toBeGreaterThan(200);

    // It reads upward, so its first word is lower on the page than its last.
    const words = tool("pdftotext", ["-bbox", "-l", "1", scratchFile(copy), "-"]).toString();
    const topOf = (word) => Number(new RegExp(`yMin="([\\d.-]+)"[^>]*>${word}<`).exec(words)[1]);
    expect(topOf("2026-7KQ2ZD")).toBeGreaterThan(topOf("1/2"));
  });

  test("numbers every page, the metadata page too", async () => {
    const copy = await sealed(await newPdf(3));
    for (const page of [1, 2, 3, 4]) expect(textOf(copy, page)).toContain(`página ${page}/4`);
  });

  test("differs on pages that share one content stream", async () => {
    const page = "<< /Type /Page /Parent 2 0 R /Contents 5 0 R >>";
    const tree = "<< /Type /Pages /Kids [3 0 R 4 0 R] /Count 2 /MediaBox [0 0 595 842] /Resources << >> >>";
    const copy = await sealed(rawPdf("<< /Type /Catalog /Pages 2 0 R >>", tree, page, page, "[6 0 R]", stream("")));
    expect([1, 2].map((number) => textOf(copy, number).match(/página \S+/g))).toEqual([["página 1/3"], ["página 2/3"]]);
  });
});

describe("the metadata page", () => {
  test("has a QR code that a scanner reads, and is upright whatever the document's pages inherit", async () => {
    const copy = await sealed(onePage({ tree: "/MediaBox [0 0 900 900] /CropBox [0 0 200 200] /Rotate 90" }));
    const { width, height, pixels } = render(copy, 2, 1600);
    expect(width / height).toBeCloseTo(210 / 297, 2);
    const rgba = Uint8ClampedArray.from({ length: width * height * 4 }, (_, at) => pixels[(at >> 2) * 3]);
    expect(jsQR(rgba, width, height).data).toBe(CHECK_URL);
  });

  test("keeps people's text as text, in any alphabet that the font has", async () => {
    const names = [") Tj ET Q (\\ <00> %", "Łukasiewicz Ωμέγα Иванова", "Conceição".normalize("NFD"), "a\u202Eb\0c 公"];
    const text = textOf(await sealed(await newPdf(), contentWith(names.map((value) => ({ label: "Nome", value })))), 2);
    for (const shown of [names[0], names[1], "Conceição", "ab c \uFFFD"]) expect(text).toContain(shown);
  });

  test("draws the letters that are outside the common subset", async () => {
    const withName = (value) => sealed(onePage(), contentWith([{ label: "Nome", value }]));
    const [first, second] = [render(await withName("Ж"), 2), render(await withName("Ω"), 2)];
    expect(first.pixels.equals(second.pixels)).toBe(false);
  });

  test("flows onto more pages rather than lose a word", async () => {
    const rows = Array.from({ length: 120 }, (_, index) => ({ label: "Nome", value: `linha${index}fim` }));
    const text = textOf(
      await sealed(await newPdf(), contentWith([...rows, { label: "Longo", value: "w".repeat(900) }])),
    );
    expect(text.match(/linha\d+fim/g)).toHaveLength(120);
    expect(text.match(/w/g)).toHaveLength(900);
  });
});

describe("the original's content", () => {
  test("keeps a stream's last byte when it looks like half of a line break", async () => {
    const copy = await sealed(onePage({ more: ["<< /Length 6 0 R >>\nstream\ndata\r\nendstream", "5"] }));
    expect(copy.toString("latin1")).toContain("/Length 5\n>>\nstream\ndata\r\nendstream");
  });

  test("keeps a PDF attached inside a stream of unstated length", async () => {
    const inner = onePage({ content: stream("inner") }).toString("latin1");
    const copy = await sealed(
      onePage({ more: [`<< /Length 6 0 R >>\nstream\n${inner}\nendstream`, `${inner.length}`] }),
    );
    expect(copy.toString("latin1")).toContain(inner);
  });

  test("is decrypted when the password only restricts editing, with its strings whole", async () => {
    const plain = await PDFDocument.load(await newPdf(1, "segredo"), { updateMetadata: false });
    plain.setTitle("a) b \\");
    plain.encrypt({ ownerPassword: "dono" });
    const copy = await sealed(await plain.save());
    expect(textOf(copy, 1)).toContain("segredo");
    expect((await PDFDocument.load(copy, { updateMetadata: false })).getTitle()).toBe("a) b \\");
  });

  test("keeps its links, bookmarks, form values, annotations, attachments and tags", async () => {
    const original = onePage({
      catalog: `/Outlines 5 0 R /AcroForm << /Fields [7 0 R] >> /MarkInfo << /Marked true >> /StructTreeRoot 8 0 R
        /Names << /EmbeddedFiles << /Names [(anexo) << /F (anexo.txt) /EF << /F 10 0 R >> >>] >> >>`,
      page: `/StructParents 0 /Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>
        /Annots [7 0 R << /Subtype /Text /Rect [9 9 30 30] /Contents (recado) >>
        << /Subtype /Link /Rect [50 50 90 90] /A << /S /URI /URI (https://example.org/lei) >> >>]`,
      content: stream("/H1 << /MCID 0 >> BDC BT /F 12 Tf 50 700 Td (Edital) Tj ET EMC"),
      more: [
        "<< /First 6 0 R /Last 6 0 R /Count 1 >>",
        "<< /Title (Capitulo) /Parent 5 0 R /Dest [3 0 R /Fit] >>",
        "<< /Subtype /Widget /FT /Tx /T (valor) /V (cem reais) /Rect [50 100 200 120] /P 3 0 R >>",
        "<< /Type /StructTreeRoot /K 9 0 R /ParentTree << /Nums [0 [9 0 R]] >> >>",
        "<< /S /H1 /P 8 0 R /Pg 3 0 R /K 0 >>",
        stream("planilha anexa", "/Type /EmbeddedFile"),
      ],
    });
    const bytes = await sealed(original);
    const copy = scratchFile(bytes);
    expect(`${tool("pdfinfo", ["-url", copy])}`).toMatch(/1 +Annotation +https:\/\/example.org\/lei/);
    expect(`${tool("pdfinfo", ["-struct-text", copy])}`).toMatch(/^H1.*\n +"Edital"\n$/);
    expect(`${tool("pdftohtml", ["-xml", "-stdout", "-i", copy])}`).toContain('<item page="1">Capitulo</item>');
    tool("pdfdetach", ["-save", "1", "-o", `${copy}.txt`, copy]);
    expect(readFileSync(`${copy}.txt`, "utf8")).toBe("planilha anexa");
    const document = await PDFDocument.load(bytes);
    expect(document.getForm().getTextField("valor").getText()).toBe("cem reais");
    expect(`${document.getPage(0).node.Annots()}`).toContain("(recado)");
  });

  test("stays PDF/A, at each level", async () => {
    const levels = ["1b", "2b", "2u", "3b"];
    const originals = levels.map(([part, conformance]) => archivalPdf(part, conformance.toUpperCase()));
    const copies = await Promise.all(originals.map((original) => sealed(original)));
    const sound = levels.map((level) => ({ level, broken: [] }));
    expect(archivalVerdicts([...originals, ...copies])).toEqual([...sound, ...sound]);
  });

  test("does not hand a freed object's number to a new one", async () => {
    const original = Buffer.from(
      onePage({ page: "/Thumb 5 0 R" }).toString("latin1").replace("/Size 5", "/Size 6"),
      "latin1",
    );
    const [page] = (await PDFDocument.load(await sealed(original))).getPages();
    expect(page.node.lookup(PDFName.of("Thumb"))).toBeUndefined();
  });
});

describe("a file is refused", () => {
  const catalog = "<< /Type /Catalog /Pages 2 0 R >>";
  const bomb = deflateSync(Buffer.alloc(limits.inflatedBytes + 1, " "), { level: 1 });

  test.each([
    ["not_a_pdf", "if it is empty", () => Buffer.of()],
    ["not_a_pdf", "if it is a web page", () => Buffer.from("<!doctype html><title>Entrar</title>")],
    [
      "pdf_needs_password",
      "if it needs a password",
      () => encryptedPdf({ userPassword: "senha", ownerPassword: "dono" }),
    ],
    ["pdf_damaged", "if it has no pages", () => rawPdf(catalog, "<< /Type /Pages /Kids [] /Count 0 >>")],
    ["pdf_damaged", "if its page tree loops", () => rawPdf(catalog, "<< /Type /Pages /Kids [2 0 R] /Count 1 >>")],
    ["pdf_damaged", "if a page is missing", () => rawPdf(catalog, "<< /Type /Pages /Kids [9 0 R] /Count 1 >>")],
    ["pdf_damaged", "if a page's content is missing", () => onePage({ content: "null" })],
    ["pdf_damaged", "if a page's content would swallow the stamp", () => onePage({ content: stream("[ (half") })],
    ["pdf_damaged", "if an object is garbled", () => onePage({ more: ["<< /Key ) >>"] })],
    ["pdf_too_complex", "if a page inflates too far", () => onePage({ content: stream(bomb, "/Filter /FlateDecode") })],
    [
      "pdf_too_complex",
      "if an object stream does",
      () => onePage({ more: [stream(bomb, "/Type /ObjStm /N 1 /First 4 /Filter /FlateDecode")] }),
    ],
    ["pdf_too_complex", "if it is a dynamic XFA form", () => onePage({ catalog: "/NeedsRendering true" })],
  ])("as %s %s, by sealing and by inspecting alike", async (code, _, make) => {
    const file = await make();
    expect(await refusalOf(file)).toBe(code);
    expect((await inspectPdf(file)).error.code).toBe(code);
  });

  test("wherever it is cut short", async () => {
    const whole = await newPdf(3);
    const cuts = fc.integer({ min: 5, max: whole.lastIndexOf("startxref") });
    await fc.assert(fc.asyncProperty(cuts, async (at) => (await refusalOf(whole.subarray(0, at))) === "pdf_damaged"));
  });

  test("or sealed, but never thrown on, whatever bytes are changed", async () => {
    const whole = onePage({
      page: "/Annots [5 0 R] /Resources << /Font << >> >>",
      content: stream("q Q"),
      more: ["<< /V (x) >>"],
    });
    const edit = fc.tuple(fc.nat(whole.length - 1), fc.constantFrom(..."019 /[]<>()R-."));
    const sealsOrRefuses = async (edits) => {
      const file = Buffer.from(whole);
      for (const [at, character] of edits) file.write(character, at);
      await expect(sealPdf(file, contentWith(), signer)).resolves.toHaveProperty("ok");
    };
    await fc.assert(fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), sealsOrRefuses), {
      numRuns: 1000,
    });
  });

  test("but not for an empty signature field", async () => {
    expect(
      await refusalOf(onePage({ catalog: "/AcroForm << /Fields [<< /T (vazio) /FT /Sig >>] >>" })),
    ).toBeUndefined();
  });
});

describe("the pool", () => {
  const sealBoth = (pool, first) =>
    Promise.all([first, onePage()].map((file) => pool.seal(file, contentWith(), signer)));

  test("refuses a file that runs out of time, and seals the next", async () => {
    const pool = new SealPool({ threads: 1, timeMs: 3_000 });
    const content = stream(deflateSync(Buffer.alloc(250_000_000, "q Q ")), "/Filter /FlateDecode");
    const page = (number) => `<< /Type /Page /Parent 2 0 R /Contents ${number} 0 R >>`;
    const numbers = Array.from({ length: 20 }, (_, index) => 3 + 2 * index);
    const endless = rawPdf(
      "<< /Type /Catalog /Pages 2 0 R >>",
      `<< /Type /Pages /Count 20 /Kids [${numbers.map((number) => `${number} 0 R`).join(" ")}] >>`,
      ...numbers.flatMap((number) => [page(number + 1), content]),
    );
    const [slow, next] = await sealBoth(pool, endless);
    expect(slow.error).toMatchObject({ code: "pdf_too_complex", detail: expect.stringContaining("more than 3 s") });
    expect(next.ok).toBe(true);
    await pool.close();
  });

  test("refuses a file that runs out of memory, and seals the next", async () => {
    const pool = new SealPool({ threads: 1, heapMb: 64 });
    const [large, next] = await sealBoth(pool, onePage({ more: [`[${"<<>>".repeat(2_000_000)}]`] }));
    expect(large.error).toMatchObject({ code: "pdf_too_complex", detail: expect.stringContaining("memory") });
    expect(next.ok).toBe(true);
    await pool.close();
  });
});
