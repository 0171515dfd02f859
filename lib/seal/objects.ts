import { PDFArray, PDFDict, PDFHexString, PDFName, PDFNumber, PDFString } from "pdf-lib";

// pdf-lib's typed look-ups throw when an entry has the wrong type. Viewers ignore such an entry, and so do these.

export function dictAt(dict: PDFDict | undefined, key: string): PDFDict | undefined {
  const value = dict?.lookup(PDFName.of(key));
  return value instanceof PDFDict ? value : undefined;
}

export function arrayAt(dict: PDFDict | undefined, key: string): PDFArray | undefined {
  const value = dict?.lookup(PDFName.of(key));
  return value instanceof PDFArray ? value : undefined;
}

export function numberAt(dict: PDFDict, key: string): number | undefined {
  const value = dict.lookup(PDFName.of(key));
  return value instanceof PDFNumber ? value.asNumber() : undefined;
}

/** Without its slash. `parent` is asked if the dictionary has none. */
export function nameAt(dict: PDFDict | undefined, key: string, parent?: PDFDict): string | undefined {
  const value = dict?.lookup(PDFName.of(key)) ?? parent?.lookup(PDFName.of(key));
  return value instanceof PDFName ? value.decodeText() : undefined;
}

export const isString = (object: unknown): object is PDFString | PDFHexString =>
  object instanceof PDFString || object instanceof PDFHexString;

export function textAt(dict: PDFDict, key: string): string | undefined {
  const value = dict.lookup(PDFName.of(key));
  return isString(value) ? value.decodeText() : undefined;
}

export function dictsIn(array: PDFArray | undefined): PDFDict[] {
  return (array?.asArray() ?? []).map((_, index) => array?.lookup(index)).filter((item) => item instanceof PDFDict);
}

/** The dictionary under `key`, made empty if there is none. */
export function ensureDict(dict: PDFDict, key: string): PDFDict {
  const found = dictAt(dict, key) ?? dict.context.obj({});
  if (found !== dictAt(dict, key)) dict.set(PDFName.of(key), found);
  return found;
}

/** A number as content streams spell it: never with an exponent. */
export const operand = (value: number): string => value.toFixed(6).replace(/\.?0+$/, "");
