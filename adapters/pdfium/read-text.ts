import { cleanText, type Makeup, needsOcr, type PageText } from "../../domain/page-text.js";
import { outputs, type Pdfium, Unreadable, withDocument, withMemory, withPage } from "./engine.js";
import { survey } from "./survey.js";

export const MAX_CHARACTERS = 200_000_000;

const FLATTENED = 1;

export interface NativeText {
  pages: PageText[];
  /** The numbers of those that need OCR. */
  ocrPages: number[];
}

export const readText = (file: Uint8Array): Promise<NativeText> =>
  withDocument(file, (pdfium, document) => {
    const text: NativeText = { pages: [], ocrPages: [] };
    let characters = 0;
    for (let number = 1, count = pdfium.FPDF_GetPageCount(document); number <= count; number++) {
      const read = readPage(pdfium, document, number);
      characters += read?.raw.length ?? 0;
      if (characters > MAX_CHARACTERS) throw new Unreadable(`It has over ${MAX_CHARACTERS / 1e6} million characters.`);
      const problem = read ? undefined : "The page cannot be read.";
      text.pages.push({ number, text: cleanText(read?.raw ?? ""), source: "native", problem });
      if (read && needsOcr(read.raw, read.makeup)) text.ocrPages.push(number);
    }
    return text;
  });

/** Form values and notes are text of the page only once they are flattened into it, and it is loaded again. */
function readPage(pdfium: Pdfium, document: number, number: number): ReturnType<typeof readLoaded> | undefined {
  const asItIs = withPage(pdfium, document, number, (page) =>
    hasMoreThanLinks(pdfium, page) && pdfium.FPDFPage_Flatten(page, 0) === FLATTENED
      ? undefined
      : readLoaded(pdfium, page),
  );
  return asItIs ?? withPage(pdfium, document, number, (page) => readLoaded(pdfium, page));
}

const LINK = 2;

function hasMoreThanLinks(pdfium: Pdfium, page: number): boolean {
  for (let index = pdfium.FPDFPage_GetAnnotCount(page) - 1; index >= 0; index--) {
    const annotation = pdfium.FPDFPage_GetAnnot(page, index);
    const type = pdfium.FPDFAnnot_GetSubtype(annotation);
    pdfium.FPDFPage_CloseAnnot(annotation);
    if (type !== LINK) return true;
  }
  return false;
}

function readLoaded(pdfium: Pdfium, page: number): { raw: string; makeup: Makeup } {
  const text = pdfium.FPDFText_LoadPage(page);
  const count = Math.max(0, pdfium.FPDFText_CountChars(text));
  const raw = withMemory(pdfium, 2 * count + 2, (address) => {
    const length = Math.max(0, pdfium.FPDFText_GetText(text, 0, count, address) - 1);
    return Buffer.from(pdfium.pdfium.HEAPU8.buffer, address, 2 * length).toString("utf16le");
  });

  const { pictureArea, largest, hasHiddenText, drawings } = survey(pdfium, page);
  const [left = 0, bottom = 0, right = 0, top = 0] = largest
    ? outputs(pdfium, 4, "HEAPF32", (at) => pdfium.FPDFPageObj_GetBounds(largest.holder, at(0), at(1), at(2), at(3)))
    : [];
  const overPicture = largest ? pdfium.FPDFText_GetBoundedText(text, left, top, right, bottom, 0, 0) : 0;
  pdfium.FPDFText_ClosePage(text);
  const pictured = pictureArea / (pdfium.FPDF_GetPageWidthF(page) * pdfium.FPDF_GetPageHeightF(page));
  return { raw, makeup: { pictured, overPicture, hasHiddenText, drawings } };
}
