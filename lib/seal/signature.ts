import { createHash, randomBytes } from "node:crypto";
import { PDFHexString, PDFName, PDFNumber, PDFString, PDFWriter } from "pdf-lib";
import type { Signer } from "./cms.js";
import { plain } from "./font.js";
import { arrayAt, dictAt, ensureDict } from "./objects.js";
import type { Page } from "./pages.js";
import type { Pdf } from "./parser.js";

export interface SignatureDetails {
  time: Date;
  reason: string;
}

/** Ten digits, so that the real offsets fit where these stood. */
const UNKNOWN_OFFSET = 9_999_999_999;

/** Writes the document out as one revision, with a signature over every byte but the signature's own. */
export async function saveSigned(
  document: Pdf,
  page: Page,
  details: SignatureDetails,
  signer: Signer,
): Promise<Uint8Array> {
  addSignatureField(document, page, details, signer.maxBytes);
  const bytes = await PDFWriter.forContext(document.context, Infinity).serializeToBuffer();
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

  // The signature is the last object written, so nothing from the original can be mistaken for it.
  const rangeStart = file.indexOf("[", file.lastIndexOf("/ByteRange ["));
  const rangeEnd = file.indexOf("]", rangeStart);
  const gapStart = file.indexOf("<", rangeEnd);
  const gapEnd = gapStart + 2 * signer.maxBytes + 2;
  const range = `[0 ${gapStart} ${gapEnd} ${file.length - gapEnd}]`;
  file.write(range.padEnd(rangeEnd + 1 - rangeStart), rangeStart, "latin1");

  const digest = createHash("sha256").update(file.subarray(0, gapStart)).update(file.subarray(gapEnd)).digest();
  const signature = await signer.sign(digest);
  if (signature.length > signer.maxBytes) throw new Error("The signature is longer than its signer said it would be.");
  file.write(Buffer.from(signature).toString("hex"), gapStart + 1, "latin1");
  return bytes;
}

function addSignatureField(document: Pdf, page: Page, details: SignatureDetails, maxBytes: number): void {
  const { catalog, context } = document;
  const version = PDFHexString.of(randomBytes(16).toString("hex"));
  const permanentId = arrayAt(context.obj({ ID: context.trailerInfo.ID }), "ID")?.lookup(0);
  context.trailerInfo.ID = context.obj([permanentId ?? version, version]);

  // Reader's usage rights are a signature over the old bytes, and Acrobat would draw an XFA form in place of the stamped
  // pages. A static form keeps its fields and values without either.
  dictAt(catalog, "Perms")?.delete(PDFName.of("UR3"));
  dictAt(catalog, "Perms")?.delete(PDFName.of("UR"));
  const form = ensureDict(catalog, "AcroForm");
  form.delete(PDFName.of("XFA"));
  form.set(PDFName.of("SigFlags"), PDFNumber.of(3));

  const field = context.nextRef();
  const signature = context.obj({
    Type: "Sig",
    Filter: "Adobe.PPKLite",
    SubFilter: "ETSI.CAdES.detached",
    M: PDFString.fromDate(details.time),
    Reason: PDFHexString.fromText(plain(details.reason)),
    ByteRange: [0, UNKNOWN_OFFSET, UNKNOWN_OFFSET, UNKNOWN_OFFSET],
    Contents: PDFHexString.of("00".repeat(maxBytes)),
  });
  context.assign(
    field,
    context.obj({
      Type: "Annot",
      Subtype: "Widget",
      FT: "Sig",
      T: PDFString.of(`Lacre ${version.asString().slice(0, 8)}`),
      V: context.register(signature),
      P: page.ref,
      Rect: [0, 0, 0, 0],
      // Printed and locked.
      F: 132,
    }),
  );
  form.set(PDFName.of("Fields"), context.obj([...(arrayAt(form, "Fields")?.asArray() ?? []), field]));
  page.dict.set(PDFName.of("Annots"), context.obj([...(arrayAt(page.dict, "Annots")?.asArray() ?? []), field]));
}
