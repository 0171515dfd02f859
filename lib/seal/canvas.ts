import { encode } from "uqr";
import type { Ink } from "./archival.js";
import type { Font } from "./font.js";
import { operand } from "./objects.js";
import type { Page } from "./pages.js";

export interface TextStyle {
  font: Font;
  size: number;
  /** Red, green and blue operands. */
  color: string;
}

/** Collects the drawing of one page. Positions are from the page's lower left corner. */
export class Canvas {
  readonly page: Page;
  readonly #ink: Ink;
  operators = "";

  constructor(page: Page, ink: Ink) {
    this.page = page;
    this.#ink = ink;
  }

  text(text: string, x: number, y: number, { font, size, color }: TextStyle): void {
    const position = `${operand(x)} ${operand(y)} Td`;
    this.operators += `BT ${this.#ink(this.page, color)} ${font.nameOn(this.page)} ${size} Tf ${position} ${font.encode(text)} Tj ET\n`;
  }

  rectangle(x: number, y: number, width: number, height: number, color: string): void {
    this.operators += `${this.#ink(this.page, color)} ${[x, y, width, height].map(operand).join(" ")} re f\n`;
  }

  /** A QR code on white, with the quiet zone that scanners need inside `side`. */
  qrCode(text: string, x: number, y: number, side: number): void {
    // Any mask scans. Scoring all eight to pick one would cost more than the rest of the page.
    const { data, size } = encode(text, { ecc: "M", border: 4, maskPattern: 2 });
    const module = operand(side / size);
    this.rectangle(x, y, side, side, "1 1 1");
    this.operators += `q ${this.#ink(this.page, "0 0 0")} ${module} 0 0 -${module} ${operand(x)} ${operand(y + side)} cm\n`;
    data.forEach((row, top) => {
      for (let left = row.indexOf(true); left >= 0;) {
        const right = row.indexOf(false, left);
        this.operators += `${left} ${top} ${right - left} 1 re\n`;
        left = row.indexOf(true, right);
      }
    });
    this.operators += "f Q\n";
  }
}

/** Breaks text into lines no wider than `width`, inside a word only where the word alone is wider. */
export function wrap(text: string, width: number, { font, size }: TextStyle): string[] {
  const lines: string[] = [];
  let line = "";
  let used = 0;
  for (const word of text.split(/(?= )/)) {
    const pieces = font.width(word, size) > width ? Array.from(word) : [word];
    for (const piece of pieces) {
      const needed = font.width(piece, size);
      if (used + needed > width && line) {
        lines.push(line);
        line = piece.trimStart();
        used = font.width(line, size);
      } else {
        line += piece;
        used += needed;
      }
    }
  }
  return [...lines, line];
}
