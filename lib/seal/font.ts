import { type PDFContext, PDFName, type PDFRef, PDFString } from "pdf-lib";
import { ensureDict } from "./objects.js";
import type { Page } from "./pages.js";
import { hexCode, type Typeface, typeface, type Weight } from "./typeface.js";

interface Letter {
  code: string;
  width: number;
}

const REPLACEMENT = "\uFFFD";
const commonLetters = new Map<Weight, Map<string, Letter>>();

/** One typeface in one document. Text becomes character codes, so nothing that a user wrote can act as an operator. */
export class Font {
  readonly #context: PDFContext;
  readonly #weight: Weight;
  readonly #face: Typeface;
  readonly #ref: PDFRef;
  readonly #common: Map<string, Letter>;
  readonly #extra = new Map<string, Letter>();

  constructor(context: PDFContext, weight: Weight) {
    this.#context = context;
    this.#weight = weight;
    this.#face = typeface(weight);
    this.#ref = context.nextRef();
    this.#common =
      commonLetters.get(weight) ??
      new Map(this.#face.common.map((character, index) => [character, this.#newLetter(character, index)]));
    commonLetters.set(weight, this.#common);
  }

  width(text: string, size: number): number {
    let thousandths = 0;
    for (const character of text) thousandths += this.#letter(character).width;
    return (thousandths * size) / 1000;
  }

  /** The operand that shows `text`. */
  encode(text: string): string {
    let codes = "";
    for (const character of text) codes += this.#letter(character).code;
    return `<${codes}>`;
  }

  /** Lists the font among a page's resources, under a name that the page does not use yet, and returns that name. */
  nameOn(page: Page): string {
    return this.#name(this.predecessorsOn(page)).toString();
  }

  /** How many fonts of earlier sealings the page has. */
  predecessorsOn(page: Page): number {
    const fonts = ensureDict(page.resources ?? ensureDict(page.dict, "Resources"), "Font");
    for (let suffix = 0; ; suffix++) {
      const name = this.#name(suffix);
      if (!fonts.has(name)) fonts.set(name, this.#ref);
      if (fonts.get(name) === this.#ref) return suffix;
    }
  }

  /** Writes the font into the document. Call it after the last `encode`. PDF/A-1 wants its codes listed, and later parts do not. */
  embed({ listCodes }: { listCodes: boolean }): void {
    const context = this.#context;
    const subset = this.#face.subset([...this.#extra.keys()]);
    const deflated = (bytes: Uint8Array, entries = {}): PDFRef =>
      context.register(context.stream(bytes, { Filter: "FlateDecode", ...entries }));
    const descriptor = context.obj({
      Type: "FontDescriptor",
      FontName: subset.name,
      Flags: 4,
      ItalicAngle: 0,
      StemV: 80,
      ...subset.metrics,
      FontFile2: deflated(subset.file, { Length1: subset.fileLength }),
      CIDSet: listCodes ? context.register(context.stream(firstBits(subset.widths.length + 1))) : undefined,
    });
    const glyphs = context.obj({
      Type: "Font",
      Subtype: "CIDFontType2",
      BaseFont: subset.name,
      CIDSystemInfo: { Registry: PDFString.of("Adobe"), Ordering: PDFString.of("Identity"), Supplement: 0 },
      FontDescriptor: context.register(descriptor),
      CIDToGIDMap: deflated(subset.glyphMap),
      W: [1, subset.widths],
    });
    context.assign(
      this.#ref,
      context.obj({
        Type: "Font",
        Subtype: "Type0",
        BaseFont: subset.name,
        Encoding: "Identity-H",
        DescendantFonts: [context.register(glyphs)],
        ToUnicode: deflated(subset.textMap),
      }),
    );
  }

  #name(suffix: number): PDFName {
    return PDFName.of(`Lacre-${this.#weight}-${suffix}`);
  }

  #letter(character: string): Letter {
    const known = this.#common.get(character) ?? this.#extra.get(character);
    if (known) return known;
    if (!this.#face.has(character)) return this.#letter(REPLACEMENT);
    const letter = this.#newLetter(character, this.#common.size + this.#extra.size);
    this.#extra.set(character, letter);
    return letter;
  }

  #newLetter(character: string, index: number): Letter {
    return { code: hexCode(index + 1), width: this.#face.width(character) };
  }
}

const firstBits = (count: number): Uint8Array =>
  Uint8Array.from({ length: Math.ceil(count / 8) }, (_, index) => 0xff00 >> Math.min(8, count - 8 * index));

/** Text as it is set: accents composed, invisible controls dropped, and any run of white space one space. */
export const plain = (text: string): string =>
  text
    .normalize("NFC")
    .replace(/\p{Cf}/gu, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
