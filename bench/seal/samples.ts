import { randomBytes } from "node:crypto";
import { drawObject, PDFDocument, StandardFonts } from "pdf-lib";

const SIDE = 1_024;

/** Forty lines of text a page. */
export async function textPdf(pages: number): Promise<Uint8Array> {
  const document = await PDFDocument.create();
  const font = await document.embedFont(StandardFonts.Helvetica);
  for (let page = 0; page < pages; page++) {
    const lines = Array.from({ length: 40 }, () => randomBytes(35).toString("hex"));
    document.addPage().drawText(lines.join("\n"), { x: 60, y: 780, size: 11, lineHeight: 17, font });
  }
  return document.save({ objectsPerTick: Infinity });
}

/** One picture of noise a page, each of a megabyte, and just under `megabytes` in all. */
export async function scanPdf(megabytes: number): Promise<Uint8Array> {
  const document = await PDFDocument.create();
  const { context } = document;
  const format = { Subtype: "Image", Width: SIDE, Height: SIDE, ColorSpace: "DeviceGray", BitsPerComponent: 8 };
  for (let index = 1; index < megabytes; index++) {
    const page = document.addPage();
    const picture = context.register(context.stream(randomBytes(SIDE * SIDE), format));
    page.pushOperators(drawObject(page.node.newXObject("Scan", picture)));
  }
  return document.save();
}
