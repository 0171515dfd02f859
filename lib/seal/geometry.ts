/** Left, bottom, right, top. */
export type Box = readonly [number, number, number, number];

export type Matrix = readonly [number, number, number, number, number, number];

export interface PageShape {
  mediaBox: Box;
  cropBox: Box | undefined;
  rotate: number;
  userUnit: number;
}

/** A page as a viewer shows it, in points, from its lower left corner. */
export interface Displayed {
  width: number;
  height: number;
  /** Maps displayed coordinates to the page's own. */
  matrix: Matrix;
}

export function displayed(page: PageShape): Displayed {
  const [left, bottom, right, top] = visibleBox(page);
  const unit = page.userUnit > 0 ? page.userUnit : 1;
  const [across, up, k] = [(right - left) * unit, (top - bottom) * unit, 1 / unit];
  switch (((page.rotate % 360) + 360) % 360) {
    case 90:
      return { width: up, height: across, matrix: [0, k, -k, 0, right, bottom] };
    case 180:
      return { width: across, height: up, matrix: [-k, 0, 0, -k, right, top] };
    case 270:
      return { width: up, height: across, matrix: [0, -k, k, 0, left, top] };
    default:
      return { width: across, height: up, matrix: [k, 0, 0, k, left, bottom] };
  }
}

function visibleBox({ mediaBox: media, cropBox: crop = media }: PageShape): Box {
  const box: Box = [
    Math.max(media[0], crop[0]),
    Math.max(media[1], crop[1]),
    Math.min(media[2], crop[2]),
    Math.min(media[3], crop[3]),
  ];
  return box[2] > box[0] && box[3] > box[1] ? box : media;
}
