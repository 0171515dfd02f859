import { type PDFArray, type PDFDict, PDFName, PDFRef } from "pdf-lib";
import { type Item, listItems } from "./form.js";
import { arrayAt, dictAt } from "./objects.js";
import type { Page } from "./pages.js";
import type { Pdf } from "./parser.js";

const FIELD_KEYS = ["FT", "T", "TU", "TM", "V", "DV", "Ff", "Lock", "SV", "Parent", "Kids", "DA", "MK", "H", "A", "AA"];

/** Takes out the signatures that a rewrite would break. What they drew on the pages stays, as stamp annotations. */
export function removeSignatures(document: Pdf, pages: Page[]): void {
  const { catalog, context } = document;
  const items = [...listItems(document, pages).values()];
  const signed = items.filter(({ signature }) => signature);
  const dicts = (some: Item[]): Set<unknown> => new Set(some.map(({ dict }) => dict));
  const [fields, blank] = [dicts(signed), dicts(signed.filter(({ dict }) => !dictAt(dict, "AP") || !hasArea(dict)))];

  removeFrom(arrayAt(dictAt(catalog, "AcroForm"), "Fields"), fields);
  for (const { dict } of items) removeFrom(arrayAt(dict, "Kids"), fields);
  for (const { dict } of pages) removeFrom(arrayAt(dict, "Annots"), blank);
  for (const { dict } of signed) {
    const value = dict.get(PDFName.of("V"));
    if (value instanceof PDFRef) context.delete(value);
    for (const key of FIELD_KEYS) dict.delete(PDFName.of(key));
    dict.set(PDFName.of("Subtype"), PDFName.of("Stamp"));
  }
  for (const key of ["Perms", "DSS"]) catalog.delete(PDFName.of(key));
}

function hasArea(annotation: PDFDict): boolean {
  const [left, bottom, right, top] = (arrayAt(annotation, "Rect")?.asArray() ?? []).map(String);
  return left !== right && bottom !== top;
}

function removeFrom(list: PDFArray | undefined, unwanted: Set<unknown>): void {
  for (let index = (list?.size() ?? 0) - 1; index >= 0; index--)
    if (unwanted.has(list?.lookup(index))) list?.remove(index);
}
