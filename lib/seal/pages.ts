import { PDFDict, PDFName, PDFNumber, PDFRef } from "pdf-lib";
import type { Box, PageShape } from "./geometry.js";
import { limits } from "./limits.js";
import { arrayAt, dictAt, numberAt } from "./objects.js";
import type { Pdf } from "./parser.js";
import { damaged, tooComplex } from "./refusal.js";

/** A page with its inherited attributes resolved. */
export interface Page extends PageShape {
  ref: PDFRef;
  dict: PDFDict;
  resources: PDFDict | undefined;
}

type Inherited = Pick<Page, "mediaBox" | "cropBox" | "rotate" | "resources">;

const PAGES = PDFName.of("Pages");
const COUNT = PDFName.of("Count");

/** What viewers assume of a page that gives no size. */
const LETTER: Box = [0, 0, 612, 792];

/** Walks the page tree, which pdf-lib's own walk would follow round a loop for ever. Counts that are too low are corrected. */
export function listPages({ catalog, context }: Pdf): Page[] {
  const pages: Page[] = [];
  const seen = new Set<PDFDict>();

  function visit(ref: unknown, above: Inherited, depth: number): void {
    const dict = ref instanceof PDFRef ? context.lookup(ref) : undefined;
    if (!(ref instanceof PDFRef) || !(dict instanceof PDFDict)) throw damaged("a page is missing");
    if (seen.has(dict)) throw damaged("its list of pages repeats itself");
    if (depth > limits.depth) throw tooComplex(`its pages are nested more than ${limits.depth} deep`);
    seen.add(dict);

    const inherited: Inherited = {
      mediaBox: boxAt(dict, "MediaBox") ?? above.mediaBox,
      cropBox: boxAt(dict, "CropBox") ?? above.cropBox,
      rotate: numberAt(dict, "Rotate") ?? above.rotate,
      resources: dictAt(dict, "Resources") ?? above.resources,
    };
    const kids = arrayAt(dict, "Kids");
    if (!kids) {
      if (depth === 0) throw damaged("its list of pages is missing");
      if (pages.length === limits.pages) throw tooComplex(`it has more than ${limits.pages} pages`);
      pages.push({ ref, dict, ...inherited, userUnit: numberAt(dict, "UserUnit") ?? 1 });
      return;
    }
    const before = pages.length;
    for (const kid of kids.asArray()) visit(kid, inherited, depth + 1);
    if (depth === 0 && (numberAt(dict, "Count") ?? 0) > pages.length) throw damaged("a page is missing");
    dict.set(COUNT, PDFNumber.of(pages.length - before));
  }

  visit(catalog.get(PAGES), { mediaBox: LETTER, cropBox: undefined, rotate: 0, resources: undefined }, 0);
  if (pages.length === 0) throw damaged("it has no pages");
  return pages;
}

/** Adds a blank page at the end. It states every inheritable attribute, so that it takes none from the document. */
export function appendPage({ catalog, context }: Pdf, box: Box): Page {
  const root = catalog.lookup(PAGES, PDFDict);
  const resources = context.obj({});
  const dict = context.obj({
    Type: "Page",
    Parent: catalog.get(PAGES),
    MediaBox: [...box],
    CropBox: [...box],
    Rotate: 0,
    Resources: resources,
  });
  const ref = context.register(dict);
  arrayAt(root, "Kids")?.push(ref);
  root.set(COUNT, PDFNumber.of((numberAt(root, "Count") ?? 0) + 1));
  return { ref, dict, resources, mediaBox: box, cropBox: box, rotate: 0, userUnit: 1 };
}

function boxAt(dict: PDFDict, key: string): Box | undefined {
  const array = arrayAt(dict, key);
  const [x1 = NaN, y1 = NaN, x2 = NaN, y2 = NaN] = [0, 1, 2, 3].map((index) => {
    const corner = array?.lookup(index);
    return corner instanceof PDFNumber ? corner.asNumber() : NaN;
  });
  const box: Box = [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
  return box[2] > box[0] && box[3] > box[1] ? box : undefined;
}
