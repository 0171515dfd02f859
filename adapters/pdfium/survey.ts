// What is drawn on a page.
import { outputs, type Pdfium } from "./engine.js";

const [TEXT, PATH, IMAGE, FORM] = [1, 2, 3, 5];
const INVISIBLE = 3;

export interface Survey {
  /** In the page's units, squared. */
  pictureArea: number;
  /** `holder` is the object of the page itself that is, or contains, the picture. */
  largest?: { area: number; picture: number; holder: number };
  hasHiddenText: boolean;
  drawings: number;
}

export function survey(pdfium: Pdfium, page: number): Survey {
  const found: Survey = { pictureArea: 0, hasHiddenText: false, drawings: 0 };
  /** An image is a unit square under its matrix, so the determinant is its area. */
  const stretchOf = (object: number): number => {
    const [a = 0, b = 0, c = 0, d = 0] = outputs(pdfium, 6, "HEAPF32", (at) =>
      pdfium.FPDFPageObj_GetMatrix(object, at(0)),
    );
    return Math.abs(a * d - b * c);
  };
  function visit(object: number, stretch: number, holder: number): void {
    const type = pdfium.FPDFPageObj_GetType(object);
    if (type === PATH) found.drawings++;
    if (type === TEXT) found.hasHiddenText ||= pdfium.FPDFTextObj_GetTextRenderMode(object) === INVISIBLE;
    if (type === IMAGE) {
      const area = stretch * stretchOf(object);
      found.pictureArea += area;
      if (area > (found.largest?.area ?? 0)) found.largest = { area, picture: object, holder };
    }
    if (type !== FORM) return;
    const inner = stretch * stretchOf(object);
    for (let index = 0, count = pdfium.FPDFFormObj_CountObjects(object); index < count; index++)
      visit(pdfium.FPDFFormObj_GetObject(object, index), inner, holder);
  }
  for (let index = 0, count = pdfium.FPDFPage_CountObjects(page); index < count; index++) {
    const object = pdfium.FPDFPage_GetObject(page, index);
    visit(object, 1, object);
  }
  return found;
}
