import { PDFDict, PDFName, PDFNumber, PDFRawStream } from "pdf-lib";
import { inflate } from "../inflate.js";
import { limits } from "../limits.js";
import { arrayAt, dictAt, numberAt } from "../objects.js";
import type { Parser } from "../parser.js";
import { tooManyObjects } from "../refusal.js";

export type Entry = { offset: number; generation: number } | { stream: number } | "free";

/** One cross-reference section: where the objects of one save are. */
export interface Section {
  /** By object number. */
  entries: Map<number, Entry>;
  trailer: PDFDict;
  isStream: boolean;
}

const PNG_PREDICTORS = 10;

/** Throws if there is none at that position in the file. */
export function readSection(file: Buffer, parser: Parser, at: number): Section {
  if (!/^\s*xref/.test(file.toString("latin1", at, at + 16))) return readStream(parser, at);
  const end = file.indexOf("trailer", at);
  const trailer = end > 0 && parser.valueAt(end + "trailer".length);
  if (!(trailer instanceof PDFDict)) throw new Error("A cross-reference table has no trailer.");

  const entries = new Map<number, Entry>();
  const table = file.toString("latin1", file.indexOf("xref", at) + "xref".length, end).trimEnd();
  let [number, read] = [0, 0];
  for (const [line, first, second, kind] of table.matchAll(/\s+(\d{1,10}) +(\d{1,10})(?: +([nf]))?/gy)) {
    read += line.length;
    const offset = Number(first);
    if (!kind) number = offset;
    else entries.set(number++, kind === "n" && offset > 0 ? { offset, generation: Number(second) } : "free");
    if (entries.size > limits.objects) throw tooManyObjects();
  }
  if (read < table.length) throw new Error("A cross-reference table is garbled.");
  return { entries, trailer, isStream: false };
}

function readStream(parser: Parser, at: number): Section {
  const { object: stream } = parser.objectAt(at);
  if (!(stream instanceof PDFRawStream) || stream.dict.get(PDFName.Type) !== PDFName.of("XRef")) {
    throw new Error("There is no cross-reference section here.");
  }
  const numbers = (key: string): number[] | undefined =>
    arrayAt(stream.dict, key)
      ?.asArray()
      .map((each) => (each instanceof PDFNumber ? each.asNumber() : NaN));
  const [widths = [], ranges = [0, numberAt(stream.dict, "Size") ?? 0]] = [numbers("W"), numbers("Index")];
  const data = unpredicted(stream);
  let position = 0;
  const next = (width = NaN, absent = 0): number => {
    if (width === 0) return absent;
    position += width;
    return data.readUIntBE(position - Math.min(width, 6), Math.min(width, 6));
  };

  const entries = new Map<number, Entry>();
  for (let range = 0, total = 0; range < ranges.length; range += 2) {
    const [first = 0, count = 0] = ranges.slice(range, range + 2);
    if ((total += Math.abs(count)) > limits.objects) throw tooManyObjects();
    for (let number = first; number < first + count; number++) {
      const [kind, place, generation] = [next(widths[0], 1), next(widths[1]), next(widths[2])];
      entries.set(number, kind === 1 ? { offset: place, generation } : kind === 2 ? { stream: place } : "free");
    }
  }
  return { entries, trailer: stream.dict, isStream: true };
}

/** pdf-lib inflates, and does not undo the PNG filters that nearly every cross-reference stream has. */
export function unpredicted(stream: PDFRawStream): Buffer {
  const data = Buffer.from(inflate(stream));
  const parameters = dictAt(stream.dict, "DecodeParms") ?? arrayAt(stream.dict, "DecodeParms")?.lookup(0);
  if (!(parameters instanceof PDFDict) || (numberAt(parameters, "Predictor") ?? 1) < PNG_PREDICTORS) return data;

  const columns = Math.max(1, numberAt(parameters, "Columns") ?? 1);
  const plain = Buffer.alloc(Math.floor(data.length / (columns + 1)) * columns);
  for (let at = 0; at < plain.length; at++) {
    const [row, first] = [Math.floor(at / columns), at % columns === 0];
    const [left = 0, up = 0, corner = 0] = [
      first ? 0 : plain[at - 1],
      plain[at - columns],
      first ? 0 : plain[at - columns - 1],
    ];
    plain[at] = (data[at + row + 1] ?? 0) + predict(data[row * (columns + 1)], left, up, corner);
  }
  return plain;
}

function predict(filter: number | undefined, left: number, up: number, corner: number): number {
  if (filter !== 4) return filter === 1 ? left : filter === 2 ? up : filter === 3 ? (left + up) >> 1 : 0;
  const distance = (value: number): number => Math.abs(left + up - corner - value);
  return [up, corner].reduce((nearest, value) => (distance(value) < distance(nearest) ? value : nearest), left);
}
