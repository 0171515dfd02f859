import { expect, test } from "vitest";
import { cleanText, indexable, needsOcr, withOcr } from "./page-text.js";

test("text is cleaned of what cannot be stored or typed", () => {
  expect(cleanText("o\uFB01cio\0a\r\nlici\uFFFEtac\u0327ão \uD800")).toBe("oficio a\nlicitação \uFFFD");
});

const plain = { pictured: 0, overPicture: 0, hasHiddenText: false, drawings: 0 };
const letter = "palavra ".repeat(200);

test.each([
  ["a blank page", "", {}, false],
  ["a letter with a crest", letter, { pictured: 0.02 }, false],
  ["a letter on a watermark", letter, { pictured: 1, overPicture: 1_600 }, false],
  ["a scan that had OCR", letter, { pictured: 1, overPicture: 300, hasHiddenText: true }, false],
  ["a scan with another system's stamp", "carimbo", { pictured: 1, overPicture: 300 }, true],
  ["a letter with a pasted picture", letter, { pictured: 0.2 }, true],
  ["text drawn as outlines", "", { drawings: 900 }, true],
  ["text in a font with no letters", "\u0003\u0011\uE001 \u0004", {}, true],
])("%s needs OCR: %#", (_, raw, makeup, expected) => expect(needsOcr(raw, { ...plain, ...makeup })).toBe(expected));

test("OCR adds to a page's own text only what is new", () => {
  const page = { number: 1, text: "Protocolo 42", source: "native" };
  expect(withOcr(page, "PROTOCOLO 42\n\n")).toBe(page);
  expect(withOcr(page, "Certidão\nProtocolo 42")).toEqual({ number: 1, text: "Certidão\nProtocolo 42", source: "ocr" });
});

test("far into a huge text, only lines with a new word are indexed, up to a limit", () => {
  const pages = ["um dois", "um dois", "dois um\ntrês um", "quatro cinco seis"].map((text) => ({ text }));
  expect(indexable(pages, 10, 30).map(({ text }) => text)).toEqual(["um dois", "um dois", "três um", ""]);
});
