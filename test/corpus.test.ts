import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { changedArea, signaturesOf, textOf } from "./support/pdf.js";
import { indexed, textRead } from "./support/search.js";
import { sealed } from "./support/sealing.js";
import { archivalVerdicts, judged } from "./support/signatures.js";
import { newTenant } from "./support/stack.js";

const corpus = process.env.LACRE_PDF_CORPUS;
const manifest = corpus ? JSON.parse(readFileSync(join(corpus, "manifest.json"), "utf8")) : [];
const expecting = (...kinds) => manifest.filter((entry) => kinds.includes(entry.expect));
const read = ({ file }) => readFileSync(join(corpus, file));

if (!corpus) test.skip("the corpus of real PDFs was skipped, because LACRE_PDF_CORPUS is not set");

describe.runIf(corpus)("real PDFs", () => {
  let clerk;
  beforeAll(async () => ({ clerk } = await newTenant("clerk")));

  test.each(expecting("sealed", "either"))("$file is sealed, with only its margin changed", async (entry) => {
    const original = read(entry);
    const { result, error } = await clerk.capture(original);
    if (entry.expect === "either" && error) return expect(error.code).toBe("pdf_damaged");

    expect(error).toBeUndefined();
    const copy = await clerk.client.download(result.documentId);
    expect(signaturesOf(copy)).toMatchObject([{ valid: true, whole: true }]);
    expect(judged(copy)).toMatchObject([{ valid: true, coverage: "ENTIRE_FILE" }]);
    expect(await clerk.client.document(result.documentId)).toMatchObject({
      pages: entry.pages + 1,
      originalSha256: entry.sha256,
    });
    const text = textOf(copy).replace(/\s/g, "");
    for (let page = 1; page <= entry.pages + 1; page++) expect(text).toContain(`página${page}/${entry.pages + 1}`);
    for (const page of new Set([1, entry.pages])) {
      const area = changedArea(original, copy, page);
      expect(area.left).toBeGreaterThan(0.8);
      expect(area.right).toBeLessThan(0.998);
      expect(area.blue).toBeGreaterThan(20);
    }
  });

  test.each(expecting("preserved"))("$file keeps its signatures, and is stamped on its print copy", async (entry) => {
    const original = read(entry);
    const document = await clerk.captured(original);
    const [copy, print] = await Promise.all(
      ["sealed", "print"].map((each) => clerk.client.download(document.id, each)),
    );
    expect(original.equals(copy.subarray(0, original.length))).toBe(true);
    expect(document.embeddedSignatures).toMatchObject(Array(entry.signatures).fill({ intact: true }));

    const [before, after] = [judged(original), judged(copy)];
    if (entry.docMdp === 1) expect(copy.length).toBe(original.length);
    else expect(after.pop()).toMatchObject({ valid: true, coverage: "ENTIRE_FILE", changes: "NONE" });
    const standing = ({ valid, permitted, changes }) => ({ valid, permitted, suspicious: changes === "OTHER" });
    expect(after.map(standing)).toEqual(before.map(standing));
    expect(signaturesOf(copy).filter(({ valid }) => valid)).toHaveLength(
      entry.signaturesValid + (entry.docMdp === 1 ? 0 : 1),
    );

    expect(signaturesOf(print)).toMatchObject([{ valid: true, whole: true }]);
    expect(textOf(print, 1)).toContain(document.register);
    expect(textOf(print, entry.pages + 1)).toContain("ASSINATURAS DIGITAIS DO ARQUIVO ORIGINAL");
    expect(changedArea(original, print).left).toBeGreaterThan(0.8);
  });

  test.each(expecting("refused"))("$file is refused with its code", async (entry) => {
    const code = entry.encrypted ? "pdf_needs_password" : "pdf_damaged";
    expect(await clerk.capture(read(entry))).toMatchObject({ state: "failed", error: { code } });
  });

  test("are each found by their words, scans included", async () => {
    const entries = expecting("sealed", "preserved", "either").filter(({ words }) => words.length > 0);
    const missed = [];
    for (const entry of entries) {
      const [earlier] = (await clerk.client.documents({ originalSha256: entry.sha256 })).items;
      const id = earlier?.id ?? (await clerk.capture(read(entry))).result?.documentId;
      if (!id && entry.expect === "either") continue;
      await textRead(clerk, id);
      await indexed(clerk, id);
      for (const word of entry.words)
        if (!(await clerk.finds(word)).includes(id)) missed.push(`${entry.file}: ${word}`);
    }
    expect(missed).toEqual([]);
  }, 900_000);

  test("that claim to be PDF/A break no more of its rules once sealed", async () => {
    const originals = expecting("sealed", "preserved")
      .filter(({ kinds }) => kinds.includes("pdf-a"))
      .map(read);
    const copies = await Promise.all(originals.map((original) => sealed(original)));
    const [before, after] = [archivalVerdicts(originals), archivalVerdicts(copies)];
    expect(before.filter(({ broken }) => broken.length === 0)).not.toEqual([]);
    const news = after.map(({ level, broken }, index) => ({
      level,
      broken: broken.filter((rule) => !before[index].broken.includes(rule)),
    }));
    expect(news).toEqual(before.map(({ level }) => ({ level, broken: [] })));
  });
});
