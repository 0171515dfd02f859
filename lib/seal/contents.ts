import { PDFArray, type PDFContext, PDFName, PDFNull, PDFRawStream, PDFRef } from "pdf-lib";
import { type Balance, balanceOf } from "./graphics-state.js";
import { inflate, inflatesTooFar } from "./inflate.js";
import { limits } from "./limits.js";
import type { Page } from "./pages.js";
import { damaged, tooComplex } from "./refusal.js";

const CONTENTS = PDFName.of("Contents");
const NEWLINE = Buffer.from("\n");

/** Reads the pages of one file, within one allowance for all that they inflate to. */
export class ContentReader {
  /** By the streams' references: pages may share their content. */
  readonly #known = new Map<string, Balance>();
  #allowance: number;

  constructor(fileBytes: number) {
    this.#allowance = 2 * limits.inflatedBytes + limits.inflation * fileBytes;
  }

  /** Reads a page's content, which proves that it is there, and tells how it leaves the graphics state. */
  balanceOf(page: Page): Balance {
    const refs = contentRefs(page);
    const key = refs.map(({ tag }) => tag).join();
    const balance = this.#known.get(key) ?? balanceOf(this.#read(refs, page.dict.context));
    this.#known.set(key, balance);
    if (balance.unfinished) throw damaged("the content of a page stops halfway");
    if (balance.open + balance.underflows > limits.depth) throw tooComplex("the drawing of a page is nested too deep");
    return balance;
  }

  #read(refs: PDFRef[], context: PDFContext): Buffer {
    const parts: Uint8Array[] = [];
    let size = 0;
    for (const ref of refs) {
      const stream = context.lookup(ref);
      if (!(stream instanceof PDFRawStream)) throw damaged("the content of a page is missing");
      const part = inflate(stream);
      size += part.length;
      if (size > limits.inflatedBytes) throw inflatesTooFar();
      if (size > this.#allowance) throw tooComplex("its pages inflate to far more than its size");
      parts.push(part, NEWLINE);
    }
    this.#allowance -= size;
    return Buffer.concat(parts);
  }
}

/** Draws over a page from its initial graphics state, whatever its own content pushed or popped. */
export function drawOver(page: Page, { underflows, open }: Balance, operators: string): void {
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
  const present = refs.filter((ref) => ref !== undefined && ref !== PDFNull);
  if (present.every((ref) => ref instanceof PDFRef)) return present;
  throw damaged("the content of a page is missing");
}
