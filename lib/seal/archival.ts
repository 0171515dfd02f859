// What Lacre adds to a PDF/A file must be PDF/A too.
import { PDFName, PDFRawStream, type PDFRef } from "pdf-lib";
import { inflate } from "./inflate.js";
import { ensureDict } from "./objects.js";
import type { Page } from "./pages.js";
import type { Pdf } from "./parser.js";

/** The part of PDF/A that a file claims to follow, if any. */
export function archivalPart({ catalog }: Pdf): number | undefined {
  const metadata = catalog.lookup(PDFName.of("Metadata"));
  if (!(metadata instanceof PDFRawStream)) return undefined;
  try {
    const part = /pdfaid:part\s{0,9}(?:=\s{0,9}["']|>\s{0,99})(\d)/.exec(
      Buffer.from(inflate(metadata)).toString("latin1"),
    );
    return part ? Number(part[1]) : undefined;
  } catch {
    // Viewers open a file whose metadata is damaged, and it is no PDF/A.
    return undefined;
  }
}

/** Gives the operators that fill with a colour, from its red, green and blue operands. */
export type Ink = (page: Page, rgb: string) => string;

export const deviceInk: Ink = (_, rgb) => `${rgb} rg`;

const SPACE = PDFName.of("Lacre-sRGB");

/** PDF/A allows device RGB only under an RGB output intent, and calibrated colour under any. */
export function calibratedInk({ context }: Pdf): Ink {
  const sRgb = {
    WhitePoint: [0.9505, 1, 1.089],
    Gamma: [2.2, 2.2, 2.2],
    Matrix: [0.4124, 0.2126, 0.0193, 0.3576, 0.7152, 0.1192, 0.1805, 0.0722, 0.9505],
  };
  const space: PDFRef = context.register(context.obj(["CalRGB", sRgb]));
  return (page, rgb) => {
    ensureDict(page.resources ?? ensureDict(page.dict, "Resources"), "ColorSpace").set(SPACE, space);
    return `${SPACE.toString()} cs ${rgb} sc`;
  };
}
