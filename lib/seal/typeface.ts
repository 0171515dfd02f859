import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { deflateSync } from "node:zlib";
import * as fontkit from "@cantoo/fontkit";

export type Weight = "regular" | "bold";

const FILES: Record<Weight, string> = { regular: "DejaVuSansCondensed.ttf", bold: "DejaVuSansCondensed-Bold.ttf" };

/** What Portuguese and English text needs. Subsetting is slow, so this subset is made once and serves most documents. */
const COMMON = Array.from(
  String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index)) +
    "ÁÀÂÃÇÉÊÍÓÔÕÚÜáàâãçéêíóôõúüºª°§·–—‘’“”",
);

/** A font file cut down to some characters, with what a PDF must say about it. */
export interface Subset {
  name: string;
  /** Deflated. */
  file: Uint8Array;
  fileLength: number;
  /** Deflated map from character code to glyph. */
  glyphMap: Uint8Array;
  /** Deflated map from character code to text, for copying and searching. */
  textMap: Uint8Array;
  widths: number[];
  metrics: { FontBBox: number[]; Ascent: number; Descent: number; CapHeight: number };
}

export interface Typeface {
  common: readonly string[];
  has(character: string): boolean;
  /** In thousandths of the font size. */
  width(character: string): number;
  /** The common characters and then `extra`, coded by position from 1. */
  subset(extra: string[]): Subset;
}

const loaded = new Map<Weight, Typeface>();

export function typeface(weight: Weight): Typeface {
  const face = loaded.get(weight) ?? load(FILES[weight]);
  loaded.set(weight, face);
  return face;
}

function load(file: string): Typeface {
  const path = createRequire(import.meta.url).resolve(`dejavu-fonts-ttf/ttf/${file}`);
  const font = fontkit.create(readFileSync(path)) as fontkit.Font;
  const scaled = (units: number): number => Math.round((units * 1000) / font.unitsPerEm);
  const glyphOf = (character: string): fontkit.Glyph => {
    const glyph = font.glyphForCodePoint(character.codePointAt(0) ?? 0);
    if (!glyph) throw new Error(`${file} has no outlines.`);
    return glyph;
  };
  const width = (character: string): number => scaled(glyphOf(character).advanceWidth);

  function cut(characters: string[]): Subset {
    const subset = font.createSubset();
    const glyphMap = Buffer.alloc(2 * (characters.length + 1));
    characters.forEach((character, index) => {
      glyphMap.writeUInt16BE(subset.includeGlyph(glyphOf(character)), 2 * (index + 1));
    });
    const program = subset.encode();
    const digest = createHash("sha256").update(program).digest().subarray(0, 6);
    const { minX, minY, maxX, maxY } = font.bbox;
    return {
      name: `${String.fromCharCode(...digest.map((byte) => 65 + (byte % 26)))}+${font.postscriptName}`,
      file: deflateSync(program),
      fileLength: program.length,
      glyphMap: deflateSync(glyphMap),
      textMap: deflateSync(textMap(characters)),
      widths: characters.map(width),
      metrics: {
        FontBBox: [minX, minY, maxX, maxY].map(scaled),
        Ascent: scaled(font.ascent),
        Descent: scaled(font.descent),
        CapHeight: scaled(glyphOf("H").bbox.maxY),
      },
    };
  }

  const common = cut(COMMON);
  return {
    common: COMMON,
    has: (character) => font.hasGlyphForCodePoint(character.codePointAt(0) ?? 0),
    width,
    subset: (extra) => (extra.length === 0 ? common : cut([...COMMON, ...extra])),
  };
}

export const hexCode = (code: number): string => code.toString(16).padStart(4, "0");

function textMap(characters: string[]): string {
  const entries = characters.map(
    (character, index) => `<${hexCode(index + 1)}> <${Buffer.from(character, "utf16le").swap16().toString("hex")}>`,
  );
  const blocks: string[] = [];
  // The CMap format allows at most 100 entries in a block.
  for (let at = 0; at < entries.length; at += 100) {
    const block = entries.slice(at, at + 100);
    blocks.push(`${block.length} beginbfchar`, ...block, "endbfchar");
  }
  return [
    "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
    "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
    "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
    "1 begincodespacerange <0000> <ffff> endcodespacerange",
    ...blocks,
    "endcmap CMapName currentdict /CMap defineresource pop end end",
  ].join("\n");
}
