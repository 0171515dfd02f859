import {
  PDFArray,
  type PDFContext,
  PDFDict,
  type PDFName,
  PDFNull,
  type PDFObject,
  PDFRawStream,
  PDFRef,
} from "pdf-lib";
import { isString } from "../objects.js";

type Value = PDFObject | undefined;

/** Compares values of two revisions by what they hold, however they were written and numbered. */
export class Comparison {
  readonly #before: PDFContext;
  readonly #after: PDFContext;
  readonly #apart: Set<unknown>;
  readonly #equal = new Set<string>();

  /** A reference to one of `apart`, which the caller compares by itself, only has to be the same reference. */
  constructor(before: PDFContext, after: PDFContext, apart: Set<unknown>) {
    [this.#before, this.#after, this.#apart] = [before, after, apart];
  }

  /** The keys, without their slash, under which two dictionaries differ. */
  differences(before: PDFDict | undefined, after: PDFDict | undefined, except: string[] = []): string[] {
    const keys = new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])]);
    const nameOf = (key: PDFName): string => key.toString().slice(1);
    return [...keys]
      .filter((key) => !except.includes(nameOf(key)) && !this.same(before?.get(key), after?.get(key)))
      .map(nameOf);
  }

  same(before: Value, after: Value): boolean {
    const met = new Set<string>();
    const pending: [Value, Value][] = [[before, after]];
    for (let pair = pending.pop(); pair; pair = pending.pop()) {
      const [old, now] = pair;
      if (this.#apart.has(old)) {
        if (old !== now) return false;
        continue;
      }
      if (old instanceof PDFRef && now instanceof PDFRef) {
        const key = old.tag + now.tag;
        if (this.#equal.has(key) || met.has(key)) continue;
        met.add(key);
      }
      if (!alike(this.#before.lookup(old) ?? PDFNull, this.#after.lookup(now) ?? PDFNull, pending)) return false;
    }
    for (const key of met) this.#equal.add(key);
    return true;
  }
}

/** Whether two values can be equal. If that depends on their parts, those are added to `pending`. */
function alike(old: PDFObject, now: PDFObject, pending: [Value, Value][]): boolean {
  if (old instanceof PDFRawStream) {
    return (
      now instanceof PDFRawStream &&
      Buffer.compare(old.contents, now.contents) === 0 &&
      alike(old.dict, now.dict, pending)
    );
  }
  if (old instanceof PDFDict) {
    if (!(now instanceof PDFDict)) return false;
    for (const key of new Set([...old.keys(), ...now.keys()])) pending.push([old.get(key), now.get(key)]);
    return true;
  }
  if (old instanceof PDFArray) {
    if (!(now instanceof PDFArray) || old.size() !== now.size()) return false;
    old.asArray().forEach((item, index) => pending.push([item, now.get(index)]));
    return true;
  }
  if (isString(old)) return isString(now) && Buffer.compare(old.asBytes(), now.asBytes()) === 0;
  // An object that is only a reference to another could lead anywhere.
  return !(old instanceof PDFRef) && old.constructor === now.constructor && old.toString() === now.toString();
}
