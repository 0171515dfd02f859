import { outputs, type Pdfium, Unreadable, withDocument, withMemory, withPage } from "./engine.js";
import { survey } from "./survey.js";

/** In pixels: A4 at 200, 300 and 400 dots an inch. */
const [FEWEST, USUAL, MOST] = [3.9e6, 8.7e6, 15.5e6];
const LONGEST_SIDE = 20_000;
const [GREY, WHITE, WITH_ANNOTATIONS] = [1, 0xffffffff, 1];

/** A page as a PGM picture, as sharp as the scan on it, within bounds. */
export const renderPage = (file: Uint8Array, number: number): Promise<Uint8Array> =>
  withDocument(file, (pdfium, document) => {
    const picture = withPage(pdfium, document, number, (page) => draw(pdfium, page));
    if (!picture) throw new Unreadable("The page cannot be read.");
    return picture;
  });

function sizeFor(pdfium: Pdfium, page: number): [number, number] {
  const [width, height] = [pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)];
  const { largest } = survey(pdfium, page);
  const [across = 0, down = 0] = largest
    ? outputs(pdfium, 2, "HEAPU32", (at) => pdfium.FPDFImageObj_GetImagePixelSize(largest.picture, at(0), at(1)))
    : [];
  const pixels = largest ? (across * down * width * height) / largest.area : USUAL;
  const scale = Math.min(
    Math.sqrt(Math.min(MOST, Math.max(FEWEST, pixels)) / (width * height)),
    LONGEST_SIDE / Math.max(width, height),
  );
  return [Math.round(width * scale) || 1, Math.round(height * scale) || 1];
}

function draw(pdfium: Pdfium, page: number): Uint8Array {
  const [width, height] = sizeFor(pdfium, page);
  return withMemory(pdfium, width * height, (address) => {
    const bitmap = pdfium.FPDFBitmap_CreateEx(width, height, GREY, address, width);
    pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
    pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, WITH_ANNOTATIONS);
    pdfium.FPDFBitmap_Destroy(bitmap);
    const pixels = pdfium.pdfium.HEAPU8.subarray(address, address + width * height);
    return Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), pixels]);
  });
}
