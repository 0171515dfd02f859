import { type PDFArray, PDFDict, PDFName, PDFRef } from "pdf-lib";
import { limits } from "./limits.js";
import { arrayAt, dictAt, textAt } from "./objects.js";
import type { Page } from "./pages.js";
import type { Pdf } from "./parser.js";
import { tooComplex } from "./refusal.js";

/** A form field, an annotation, or one dictionary that is both. */
export interface Item {
  dict: PDFDict;
  /** Undefined if it is written inside its list. */
  ref: PDFRef | undefined;
  parent: Item | undefined;
  depth: number;
  /** A field, or a field's widget. */
  inForm: boolean;
  /** The indexes of the pages that show it. */
  pages: number[];
  /** Its own value or its field's, if that is a signature. An empty signature field has none. */
  signature: PDFDict | undefined;
}

const [BYTE_RANGE, SUBTYPE, WIDGET] = [PDFName.of("ByteRange"), PDFName.of("Subtype"), PDFName.of("Widget")];

/** Every field and annotation, by a key that it keeps from one revision to the next. */
export function listItems({ catalog }: Pdf, pages: Page[]): Map<string, Item> {
  const items = new Map<string, Item>();

  function addAll(list: PDFArray | undefined, place: string, parent?: Item, page?: number): void {
    list?.asArray().forEach((entry, index) => {
      const [dict, ref] = [list.lookup(index), entry instanceof PDFRef ? entry : undefined];
      if (!(dict instanceof PDFDict)) return;
      const key = ref?.tag ?? `${place} ${index}`;
      const value = dictAt(dict, "V");
      const item = items.get(key) ?? {
        dict,
        ref,
        parent,
        depth: parent ? parent.depth + 1 : 0,
        inForm: page === undefined || dict.lookup(SUBTYPE) === WIDGET,
        pages: [],
        signature: value?.has(BYTE_RANGE) ? value : parent?.signature,
      };
      if (item.depth > limits.depth) throw tooComplex(`its form is nested more than ${limits.depth} deep`);
      if (page !== undefined) item.pages.push(page);
      items.set(key, item);
    });
  }

  addAll(arrayAt(dictAt(catalog, "AcroForm"), "Fields"), "form");
  for (const [key, field] of items) addAll(arrayAt(field.dict, "Kids"), key, field);
  pages.forEach(({ dict, ref }, index) => addAll(arrayAt(dict, "Annots"), `page ${ref.tag}`, undefined, index));
  return items;
}

/** A field's full name, such as `address.street`. */
export function nameOf(item: Item): string {
  const parts: string[] = [];
  for (let each: Item | undefined = item; each; each = each.parent) parts.unshift(textAt(each.dict, "T") ?? "");
  return parts.filter(Boolean).join(".");
}

/** Each signature, with the field that holds it. */
export function signaturesIn(items: Map<string, Item>): Map<PDFDict, Item> {
  const found = new Map<PDFDict, Item>();
  for (const item of items.values()) if (item.signature && !found.has(item.signature)) found.set(item.signature, item);
  return found;
}
