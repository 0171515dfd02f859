import pLimit, { type LimitFunction } from "p-limit";
import { PdfiumPool } from "../../adapters/pdfium/pool.js";
import { recognise } from "../../adapters/tesseract.js";
import { cleanText, type PageText } from "../../domain/page-text.js";
import type { Locale } from "../../domain/tenant.js";

/** Draws pages and has Tesseract read them, one to a core. */
export class OcrReader {
  readonly threads: number;
  readonly #pdfium: PdfiumPool;
  readonly #turn: LimitFunction;
  readonly #tesseract: string;

  constructor(tesseract: string, threads?: number) {
    this.#pdfium = new PdfiumPool(threads);
    this.threads = this.#pdfium.threads;
    this.#turn = pLimit(this.threads);
    this.#tesseract = tesseract;
  }

  read(file: Uint8Array, numbers: number[], locale: Locale, signal?: AbortSignal): Promise<PageText[]> {
    return this.#turn.map(numbers, async (number): Promise<PageText> => {
      signal?.throwIfAborted();
      const picture = await this.#pdfium.render(file, number, signal);
      const read = picture.ok ? await recognise(this.#tesseract, picture.value, locale, signal) : picture;
      return {
        number,
        source: "ocr",
        ...(read.ok ? { text: cleanText(read.value) } : { text: "", problem: read.error }),
      };
    });
  }

  close(): Promise<void> {
    return this.#pdfium.close();
  }
}
