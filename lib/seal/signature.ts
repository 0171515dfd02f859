import { randomBytes } from "node:crypto";
import { type PDFDict, PDFHexString, PDFName, PDFNumber, PDFRef, PDFString, PDFWriter } from "pdf-lib";
import { archivalPart } from "./archival.js";
import { digestOf } from "./cms/signed-data.js";
import { plain } from "./font.js";
import { arrayAt, dictAt, ensureDict } from "./objects.js";
import type { Page } from "./pages.js";
import type { Pdf } from "./parser.js";
import { appendUpdate } from "./revisions/append.js";
import type { Revision } from "./revisions/revision.js";

export interface SignatureDetails {
  time: Date;
  reason: string;
}

/** What a file must hold ready for its signer. */
export interface Room {
  bytes: number;
  certificatesSha256: string;
}

/** A finished file, but for the signature that goes in its gap. */
export interface Unsigned {
  bytes: Uint8Array;
  gapStart: number;
  /** The SHA-256 of every byte outside the gap. */
  digest: Uint8Array;
}

/** Ten digits, so that the real offsets fit where these stood. */
const UNKNOWN_OFFSET = 9_999_999_999;

/** Writes the document out afresh, as one revision. */
export async function rewriteToSign(
  document: Pdf,
  page: Page,
  details: SignatureDetails,
  room: Room,
): Promise<Unsigned> {
  // Reader's usage rights are a signature over the old bytes, and Acrobat would draw an XFA form in place of the stamped
  // pages. A static form keeps its fields and values without either.
  dictAt(document.catalog, "Perms")?.delete(PDFName.of("UR3"));
  dictAt(document.catalog, "Perms")?.delete(PDFName.of("UR"));
  dictAt(document.catalog, "AcroForm")?.delete(PDFName.of("XFA"));
  addField(document, page, details, room);
  return withRange(await PDFWriter.forContext(document.context, Infinity).serializeToBuffer(), room);
}

/** Keeps every byte, and adds an invisible field and nothing else, which is what earlier signatures allow. */
export const appendToSign = (revision: Revision, page: Page, details: SignatureDetails, room: Room): Unsigned =>
  withRange(appendUpdate(revision, addField(revision, page, details, room)), room);

export function fillGap({ bytes, gapStart }: Unsigned, signature: Uint8Array): void {
  bytes.set(Buffer.from(Buffer.from(signature).toString("hex")), gapStart + 1);
}

function withRange(bytes: Uint8Array, room: Room): Unsigned {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  // The signature is the last object written, so nothing from the original can be mistaken for it.
  const rangeStart = file.indexOf("[", file.lastIndexOf(`/ByteRange [ 0 ${UNKNOWN_OFFSET}`));
  const rangeEnd = file.indexOf("]", rangeStart);
  const gapStart = file.indexOf("<", rangeEnd);
  const gapEnd = gapStart + 2 * room.bytes + 2;
  const range = `[0 ${gapStart} ${gapEnd} ${file.length - gapEnd}]`;
  file.write(range.padEnd(rangeEnd + 1 - rangeStart), rangeStart, "latin1");
  return {
    bytes,
    gapStart,
    digest: new Uint8Array(digestOf("sha256", [file.subarray(0, gapStart), file.subarray(gapEnd)])),
  };
}

/** Returns the objects that it changed or made, the signature last. */
function addField(document: Pdf, page: Page, details: SignatureDetails, room: Room): PDFRef[] {
  const { catalog, context } = document;
  const version = PDFHexString.of(randomBytes(16).toString("hex"));
  const permanentId = arrayAt(context.obj({ ID: context.trailerInfo.ID }), "ID")?.lookup(0);
  // An encrypted file's key is derived from its permanent id, even from the lack of one.
  if (permanentId ?? !context.trailerInfo.Encrypt)
    context.trailerInfo.ID = context.obj([permanentId ?? version, version]);

  const field = context.nextRef();
  // PDF/A wants an appearance even of a field that has no area.
  const blank = archivalPart(document)
    ? [context.register(context.stream("", { Type: "XObject", Subtype: "Form", BBox: [0, 0, 0, 0] }))]
    : [];
  const signature = context.register(
    context.obj({
      Type: "Sig",
      Filter: "Adobe.PPKLite",
      SubFilter: "ETSI.CAdES.detached",
      M: PDFString.fromDate(details.time),
      Reason: PDFHexString.fromText(plain(details.reason)),
      Prop_Build: { App: { Name: "Lacre" } },
      Lacre_Certificates: PDFHexString.of(room.certificatesSha256),
      ByteRange: [0, UNKNOWN_OFFSET, UNKNOWN_OFFSET, UNKNOWN_OFFSET],
      Contents: PDFHexString.of("00".repeat(room.bytes)),
    }),
  );
  context.assign(
    field,
    context.obj({
      Type: "Annot",
      Subtype: "Widget",
      FT: "Sig",
      T: PDFString.of(`Lacre ${version.asString().slice(0, 8)}`),
      V: signature,
      P: page.ref,
      Rect: [0, 0, 0, 0],
      // Printed and locked.
      F: 132,
      AP: blank[0] && { N: blank[0] },
    }),
  );

  const form = ensureDict(catalog, "AcroForm");
  form.set(PDFName.of("SigFlags"), PDFNumber.of(3));
  const formRef = refAt(catalog, "AcroForm") ?? (context.trailerInfo.Root as PDFRef);
  const changed = [formRef, push(form, "Fields", field) ?? formRef, push(page.dict, "Annots", field) ?? page.ref];
  return [...new Set(changed), field, ...blank, signature];
}

function refAt(dict: PDFDict, key: string): PDFRef | undefined {
  const value = dict.get(PDFName.of(key));
  return value instanceof PDFRef ? value : undefined;
}

/** Adds to a list, and returns the list's reference if it is an object of its own. */
function push(dict: PDFDict, key: string, item: PDFRef): PDFRef | undefined {
  const list = arrayAt(dict, key);
  if (list) list.push(item);
  else dict.set(PDFName.of(key), dict.context.obj([item]));
  return refAt(dict, key);
}
