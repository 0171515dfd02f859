import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { changedArea, signaturesOf, textOf } from "./support/pdf.js";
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

  test.each(expecting("refused", "preserved"))("$file is refused with its code", async (entry) => {
    const code = entry.signatures > 0 ? "pdf_already_signed" : entry.encrypted ? "pdf_needs_password" : "pdf_damaged";
    expect(await clerk.capture(read(entry))).toMatchObject({ state: "failed", error: { code } });
  });
});
