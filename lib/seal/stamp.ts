import type { Ink } from "./archival.js";
import type { Font } from "./font.js";
import { displayed } from "./geometry.js";
import { operand } from "./objects.js";
import type { Page } from "./pages.js";

export const BLUE = "0.043 0.263 0.694";

/** In points on A4. Larger pages get a larger stamp, and a page too small for it a smaller one. */
const SIZE = 7.5;
const BASELINE_FROM_EDGE = 13;
/** A page that Lacre has stamped before gets the new stamp this much further in. */
const LINE = 10;
const A4_SHORT_SIDE = 595;

/** The operators that write `text` up the right margin of a page as it is displayed. */
export function stampOperators(page: Page, font: Font, ink: Ink, text: string): string {
  const { width, height, matrix } = displayed(page);
  const fullLength = font.width(text, SIZE);
  const scale = Math.min(
    Math.max(1, Math.min(width, height) / A4_SHORT_SIDE),
    (0.94 * height) / fullLength,
    (0.1 * width) / BASELINE_FROM_EDGE,
  );
  const x = width - (BASELINE_FROM_EDGE + LINE * font.predecessorsOn(page)) * scale;
  const y = (height - fullLength * scale) / 2;
  return [
    "/Artifact BMC q",
    `${matrix.map(operand).join(" ")} cm`,
    `${ink(page, BLUE)} BT ${font.nameOn(page)} ${operand(SIZE * scale)} Tf`,
    `0 1 -1 0 ${operand(x)} ${operand(y)} Tm ${font.encode(text)} Tj`,
    "ET Q EMC\n",
  ].join("\n");
}
