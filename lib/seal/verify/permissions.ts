// What a signature allows to be done to the file after it.
import { PDFDict } from "pdf-lib";
import type { Item } from "../form.js";
import { arrayAt, dictAt, dictsIn, isString, nameAt, numberAt } from "../objects.js";
import type { Changes } from "./changes.js";

/** 1 allows no change, 2 filling in and signing, 3 annotations too. */
export type Certification = 1 | 2 | 3;

const transformsOf = (signature: PDFDict, method: string): PDFDict[] =>
  dictsIn(arrayAt(signature, "Reference"))
    .filter((reference) => nameAt(reference, "TransformMethod") === method)
    .map((reference) => dictAt(reference, "TransformParams") ?? PDFDict.withContext(signature.context));

/** The level that a signature sets, as an author's certification or by locking the document. */
export function certificationOf(signature: PDFDict, field: Item): Certification | null {
  const certifying = transformsOf(signature, "DocMDP").map((parameters) => numberAt(parameters, "P") ?? 2);
  const locking = locksOf(signature, field).flatMap((lock) => numberAt(lock, "P") ?? []);
  const level = Math.min(...certifying, ...locking);
  return level === 1 || level === 2 || level === 3 ? level : null;
}

const locksOf = (signature: PDFDict, { dict }: Item): PDFDict[] =>
  [...transformsOf(signature, "FieldMDP"), dictAt(dict, "Lock") ?? []].flat();

export const isLacres = (signature: PDFDict): boolean =>
  nameAt(dictAt(dictAt(signature, "Prop_Build"), "App"), "Name") === "Lacre";

function isLocked(name: string, lock: PDFDict): boolean {
  const listed = (arrayAt(lock, "Fields")?.asArray() ?? [])
    .filter(isString)
    .some((field) => `${name}.`.startsWith(`${field.decodeText()}.`));
  const action = nameAt(lock, "Action");
  return action === "Include" ? listed : action !== "Exclude" || !listed;
}

/**
 * Whether some later changes leave a signature standing. Filling in and annotating do only as the work of a later
 * signer, and never after a seal, which is of a finished document.
 */
export function allows(
  signature: PDFDict,
  field: Item,
  level: Certification | null,
  changes: Changes,
  bySigner: boolean,
): boolean {
  const open = bySigner && level !== 1 && !isLacres(signature);
  const locks = locksOf(signature, field);
  const { kinds, fields } = changes;
  const allowed = {
    "validation-data": true,
    signatures: level !== 1,
    metadata: kinds.has("signatures") || kinds.has("validation-data"),
    form: open && !fields.some((name) => locks.some((lock) => isLocked(name, lock))),
    annotations: open && level === 3,
    content: false,
    unknown: false,
  };
  return [...kinds].every((kind) => allowed[kind]);
}
