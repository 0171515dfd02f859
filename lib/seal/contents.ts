import { PDFArray, type PDFContext, PDFName, PDFNull, PDFRawStream, type PDFRef } from "pdf-lib";
import { type Balance, balanceOf } from "./graphics-state.js";
import { inflate, inflatesTooFar } from "./inflate.js";
import { limits } from "./limits.js";
import type { Page } from "./pages.js";
import { damaged, tooComplex } from "./refusal.js";

const CONTENTS = PDFName.of("Contents");
const NEWLINE = Buffer.from("\n");

/** Reads a page's content, which proves that it is there, and tells how it leaves the graphics state. */
export function readBalance(page: Page): Balance {
  const parts: Uint8Array[] = [];
  let size = 0;
  for (const ref of contentRefs(page)) {
    const stream = page.dict.context.lookup(ref);
    if (!(stream instanceof PDFRawStream)) throw damaged("the content of a page is missing");
    const part = inflate(stream);
    size += part.length;
    if (size > limits.inflatedBytes) throw inflatesTooFar();
    parts.push(part, NEWLINE);
  }
  const balance = balanceOf(Buffer.concat(parts));
  if (balance.unfinished) throw damaged("the content of a page stops halfway");
  if (balance.open + balance.underflows > limits.depth) throw tooComplex("the drawing of a page is nested too deep");
  return balance;
}

/** Draws over a page from its initial graphics state, whatever its own content pushed or popped. */
export function drawOver(page: Page, operators: string): void {
  const { underflows, open } = readBalance(page);
  const { context } = page.dict;
  const before = addStream(context, "q\n".repeat(1 + underflows));
  const after = addStream(context, `\n${"Q\n".repeat(1 + open)}${operators}`);
  page.dict.set(CONTENTS, context.obj([before, ...contentRefs(page), after]));
}

export const addStream = (context: PDFContext, operators: string): PDFRef =>
  context.register(context.stream(Buffer.from(operators, "latin1")));

function contentRefs({ dict }: Page): PDFRef[] {
  const contents = dict.lookup(CONTENTS);
  const refs = contents instanceof PDFArray ? contents.asArray() : [dict.get(CONTENTS)];
  return refs.filter((ref) => ref !== undefined && ref !== PDFNull) as PDFRef[];
}
