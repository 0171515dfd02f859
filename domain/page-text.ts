export const TEXT_STATES = ["pending", "ocr", "ready", "unreadable"] as const;
export type TextState = (typeof TEXT_STATES)[number];

export interface PageText {
  number: number;
  text: string;
  source: "native" | "ocr";
  /** Why some of it is missing. */
  problem?: string;
}

/** What a page is made of, besides its text. */
export interface Makeup {
  /** The share of the page that pictures cover. */
  pictured: number;
  /** Characters of text that lie on its largest picture. */
  overPicture: number;
  /** It has invisible text, which is how earlier OCR is laid on a scan. */
  hasHiddenText: boolean;
  drawings: number;
}

/** A letterhead's crest takes less. */
const PICTURED = 0.04;
/** More than another system's stamp in a scan's margin has. */
const PAGE_OF_TEXT = 1_000;
const FEW_WORDS = 100;

/** Text with no control characters but line breaks, no lone surrogates or noncharacters, and ligatures and hyphenation undone. */
export const cleanText = (raw: string): string =>
  raw
    .toWellFormed()
    .replace(/[\u00AD\u200B\uFEFF\p{NChar}]/gu, "")
    .replace(/\r\n?|\f/g, "\n")
    .replace(/[^\P{Cc}\n]/gu, " ")
    .replace(/[\uFB00-\uFB06]/g, (ligature) => ligature.normalize("NFKC"))
    .normalize("NFC")
    .trim();

export function needsOcr(raw: string, { pictured, overPicture, hasHiddenText, drawings }: Makeup): boolean {
  // A font with no map to Unicode gives codes that are no letters.
  if (raw.replace(/[^\p{Cc}\p{Co}\uFFFD]|\s/gu, "").length > raw.length / 4) return true;
  // Text may have been turned into outlines.
  if (pictured < PICTURED) return raw.length < FEW_WORDS && drawings > 50;
  return overPicture < (hasHiddenText ? FEW_WORDS : PAGE_OF_TEXT);
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** OCR reads the page's own text too, and may misread it. So that stays, and OCR adds the lines that say more. */
export function withOcr(page: PageText, recognised: string): PageText {
  const known = new Set(wordsOf(page.text));
  const lines = recognised.split("\n").filter((line) => wordsOf(line).some((word) => !known.has(word)));
  if (lines.length === 0) return page;
  return { ...page, text: [...lines, page.text].join("\n").trim(), source: "ocr" };
}

/** In characters. A search server must hold a document whole. */
const INDEXED_IN_FULL = 12_000_000;
const INDEXED_AT_MOST = 24_000_000;

/** The pages as they are indexed. Far into a huge text, only the lines that have a new word are. */
export function indexable(pages: PageText[], inFull = INDEXED_IN_FULL, atMost = INDEXED_AT_MOST): PageText[] {
  if (pages.reduce((length, { text }) => length + text.length, 0) <= inFull) return pages;
  const seen = new Set<string>();
  let kept = 0;
  const keep = (line: string): boolean => {
    if (kept + line.length > atMost) return false;
    const known = seen.size;
    for (const word of wordsOf(line)) seen.add(word);
    if (kept >= inFull && seen.size === known) return false;
    kept += line.length + 1;
    return true;
  };
  return pages.map((page) => ({ ...page, text: page.text.split("\n").filter(keep).join("\n") }));
}
