import { PDFName, PDFString } from "pdf-lib";
import type { Ink } from "./archival.js";
import { Canvas, type TextStyle, wrap } from "./canvas.js";
import { type Font, plain } from "./font.js";
import { appendPage } from "./pages.js";
import type { Pdf } from "./parser.js";
import { BLUE } from "./stamp.js";

/** The words of the metadata page. The library lays them out, and knows no language. */
export interface Sheet {
  issuer: string;
  title: string;
  /** Shown large at the top right. */
  reference: { label: string; value: string };
  /** Warnings, each boxed below the heading. */
  notices?: string[];
  sections: { heading: string; rows: SheetRow[] }[];
  /** A box at the foot of the last page, with a QR code if there is a URL. */
  check: { heading: string; text: string; url?: string };
}

export interface SheetRow {
  label: string;
  value: string;
  /** Smaller, below the value. */
  notes?: string[];
}

const [PAGE_WIDTH, PAGE_HEIGHT, MARGIN] = [595.28, 841.89, 56];
const WIDTH = PAGE_WIDTH - 2 * MARGIN;
const LABEL_WIDTH = 122;
const REFERENCE_WIDTH = 130;
const PADDING = 12;
const QR_SIDE = 100;
const LEADING = 1.42;
const [INK, GREY, HAIRLINE, PANEL] = ["0.09 0.11 0.16", "0.36 0.39 0.45", "0.82 0.84 0.88", "0.945 0.957 0.98"];
const [AMBER, PALE_AMBER] = ["0.47 0.27 0", "1 0.957 0.847"];

interface Line {
  text: string;
  style: TextStyle;
}

const heightOf = (lines: Line[]): number => lines.reduce((sum, line) => sum + line.style.size * LEADING, 0);

const set = (text: string | undefined, width: number, style: TextStyle): Line[] =>
  text ? wrap(plain(text), width, style).map((line) => ({ text: line, style })) : [];

/** A place to write that moves down the page, and onto a new one at the bottom margin. */
class Flow {
  readonly canvases: [Canvas, ...Canvas[]];
  readonly #document: Pdf;
  readonly #ink: Ink;
  canvas: Canvas;
  y = PAGE_HEIGHT - MARGIN;

  constructor(document: Pdf, ink: Ink) {
    this.#document = document;
    this.#ink = ink;
    this.canvas = this.#newPage();
    this.canvases = [this.canvas];
  }

  need(height: number): void {
    if (this.y - height >= MARGIN) return;
    this.canvas = this.#newPage();
    this.canvases.push(this.canvas);
    this.y = PAGE_HEIGHT - MARGIN;
  }

  write(lines: Line[], x: number): void {
    for (const { text, style } of lines) {
      this.need(style.size * LEADING);
      this.canvas.text(text, x, this.y - style.size, style);
      this.y -= style.size * LEADING;
    }
  }

  /** Writes without moving down, for something that stands beside what comes next. */
  writeBeside(lines: Line[], x: number): void {
    const { y } = this;
    this.write(lines, x);
    this.y = y;
  }

  /** Fills the full width, from here down. */
  fill(height: number, color: string): void {
    this.canvas.rectangle(MARGIN, this.y - height, WIDTH, height, color);
  }

  #newPage(): Canvas {
    return new Canvas(appendPage(this.#document, [0, 0, PAGE_WIDTH, PAGE_HEIGHT]), this.#ink);
  }
}

/** Appends the metadata page, and as many more as its text needs. */
export function appendSheet(
  document: Pdf,
  sheet: Sheet,
  { regular, bold, ink }: { regular: Font; bold: Font; ink: Ink },
): [Canvas, ...Canvas[]] {
  const flow = new Flow(document, ink);
  drawHeading(flow, sheet, regular, bold);
  for (const notice of sheet.notices ?? []) drawNotice(flow, notice, regular);
  for (const section of sheet.sections) drawSection(flow, section, regular, bold);
  drawCheck(flow, sheet.check, regular, bold);
  return flow.canvases;
}

function drawHeading(flow: Flow, { issuer, title, reference }: Sheet, regular: Font, bold: Font): void {
  const small: TextStyle = { font: regular, size: 9.5, color: GREY };
  const left = [
    ...set(issuer, WIDTH - REFERENCE_WIDTH, small),
    ...set(title, WIDTH - REFERENCE_WIDTH, { font: bold, size: 17, color: INK }),
  ];
  const right = [
    ...set(reference.label, WIDTH, small),
    ...set(reference.value, WIDTH, { font: bold, size: 17, color: BLUE }),
  ];
  const top = flow.y;
  flow.y -= Math.max(0, heightOf(left) - heightOf(right));
  for (const line of right) flow.write([line], MARGIN + WIDTH - line.style.font.width(line.text, line.style.size));
  flow.y = top;
  flow.write(left, MARGIN);
  flow.y -= 6;
  flow.fill(1.6, BLUE);
  flow.y -= 4;
}

function drawNotice(flow: Flow, notice: string, font: Font): void {
  const lines = set(notice, WIDTH - 2 * PADDING, { font, size: 9, color: AMBER });
  flow.y -= 10;
  flow.fill(heightOf(lines) + 15, PALE_AMBER);
  flow.y -= 8;
  flow.write(lines, MARGIN + PADDING);
  flow.y -= 7;
}

function drawSection(flow: Flow, { heading, rows }: Sheet["sections"][number], regular: Font, bold: Font): void {
  flow.y -= 16;
  flow.need(60);
  flow.write(set(heading.toUpperCase(), WIDTH, { font: bold, size: 8, color: BLUE }), MARGIN);
  flow.y -= 2;
  flow.fill(0.5, HAIRLINE);
  flow.y -= 2;
  for (const row of rows) {
    const indent = row.label ? LABEL_WIDTH : 0;
    const width = WIDTH - indent;
    const label = set(row.label, LABEL_WIDTH - 8, { font: regular, size: 9.5, color: GREY });
    const value = [
      ...set(row.value, width, { font: regular, size: 9.5, color: INK }),
      ...(row.notes ?? []).flatMap((note) => set(note, width, { font: regular, size: 8.5, color: GREY })),
    ];
    flow.y -= 5;
    flow.need(Math.max(heightOf(label), heightOf(value.slice(0, 3))));
    flow.writeBeside(label, MARGIN);
    flow.write(value, MARGIN + indent);
    flow.y -= Math.max(0, heightOf(label) - heightOf(value));
  }
}

function drawCheck(flow: Flow, { heading, text, url }: Sheet["check"], regular: Font, bold: Font): void {
  const indent = PADDING + (url ? QR_SIDE + 16 : 0);
  const width = WIDTH - indent - PADDING;
  const lines = [
    ...set(heading, width, { font: bold, size: 11, color: INK }),
    ...set(text, width, { font: regular, size: 9, color: GREY }),
    ...set(url, width, { font: regular, size: 9, color: BLUE }),
  ];
  const height = Math.max(heightOf(lines), url ? QR_SIDE : 0) + 2 * PADDING;
  flow.need(height + 16);
  flow.y = MARGIN + height;
  flow.fill(height, PANEL);
  flow.y -= (height - heightOf(lines)) / 2;
  flow.write(lines, MARGIN + indent);
  if (!url) return;

  const { dict } = flow.canvas.page;
  flow.canvas.qrCode(url, MARGIN + PADDING, MARGIN + (height - QR_SIDE) / 2, QR_SIDE);
  const link = dict.context.obj({
    Type: "Annot",
    Subtype: "Link",
    Rect: [MARGIN, MARGIN, MARGIN + WIDTH, MARGIN + height],
    Border: [0, 0, 0],
    F: 4,
    A: { S: "URI", URI: PDFString.of(new URL(url).href.replace(/[()\\]/g, "\\$&")) },
  });
  dict.set(PDFName.of("Annots"), dict.context.obj([dict.context.register(link)]));
}
