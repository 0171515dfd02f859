import { PDFBool, PDFCatalog, type PDFContext, PDFDict, PDFInvalidObject, PDFName, PDFRawStream } from "pdf-lib";
import { decrypt } from "./decrypt.js";
import { inflatesTooFar, overflowCount } from "./inflate.js";
import { limits } from "./limits.js";
import { arrayAt, dictAt, dictsIn } from "./objects.js";
import { listPages, type Page } from "./pages.js";
import { Parser, type Pdf, restoreEnd } from "./parser.js";
import { alreadySigned, damaged, fileTooLarge, notAPdf, Refused, tooComplex } from "./refusal.js";

export interface OpenPdf {
  document: Pdf;
  pages: Page[];
}

/** Viewers look for the header this far into a file, because mail and web servers put things before it. */
const HEADER_WINDOW = 1024;

/** Parses a PDF for rewriting, or throws the `Refused` that says why it cannot be rewritten faithfully. */
export async function openPdf(input: Uint8Array): Promise<OpenPdf> {
  const bytes = Buffer.from(input.buffer, input.byteOffset, input.byteLength);
  if (!bytes.subarray(0, HEADER_WINDOW).includes("%PDF-")) throw notAPdf();
  if (bytes.length > limits.fileBytes) throw fileTooLarge();
  if (isCutShort(bytes)) throw damaged("it ends too soon, as an interrupted download does");

  const context = await parse(bytes);
  const catalog = context.lookup(context.trailerInfo.Root);
  if (!(catalog instanceof PDFCatalog)) throw unreadable();
  tidyObjects(context);

  const document = { context, catalog };
  const pages = listPages(document);
  if (hasSignature(document, pages)) throw alreadySigned();
  if (document.catalog.lookup(PDFName.of("NeedsRendering")) === PDFBool.True) {
    throw tooComplex("it is a dynamic XFA form, whose pages only Adobe's programs can draw");
  }
  return { document, pages };
}

/** A file cut between two objects parses without an error, as an earlier revision or with parts missing. */
function isCutShort(bytes: Buffer): boolean {
  const lastRevision = bytes.lastIndexOf("startxref");
  return lastRevision < 0 || bytes.includes(" 0 obj", lastRevision);
}

async function parse(file: Buffer): Promise<PDFContext> {
  const overflowsBefore = overflowCount();
  try {
    const first = await new Parser(file).parseDocument();
    const encrypt = first.lookup(first.trailerInfo.Encrypt);
    const context = encrypt instanceof PDFDict ? await decrypt(file, first, encrypt) : first;
    if (overflowCount() > overflowsBefore) throw inflatesTooFar();
    return context;
  } catch (error) {
    throw error instanceof Refused ? error : unreadable();
  }
}

const unreadable = (): Refused => damaged("its structure cannot be read");

/** Checks each object, and removes those that describe the old file's layout, which a rewrite makes false. */
function tidyObjects(context: PDFContext): void {
  const layoutTypes = new Set<unknown>([PDFName.of("XRef"), PDFName.of("ObjStm")]);
  const linearized = PDFName.of("Linearized");
  const objects = context.enumerateIndirectObjects();
  if (objects.length > limits.objects) throw tooComplex(`it has more than ${limits.objects} objects`);
  for (const [ref, object] of objects) {
    if (object instanceof PDFInvalidObject) throw unreadable();
    if (object instanceof PDFRawStream) restoreEnd(object, context);
    const isLayout =
      (object instanceof PDFRawStream && layoutTypes.has(object.dict.get(PDFName.Type))) ||
      (object instanceof PDFDict && object.has(linearized));
    if (isLayout) context.delete(ref);
  }
  // References to freed objects are legal and mean null. New objects must not take their numbers.
  const declared = Math.min(context.trailerInfo.Size?.asNumber() ?? 0, limits.objects);
  context.largestObjectNumber = Math.max(context.largestObjectNumber, declared - 1);
}

/** A signature is a field whose value has a byte range. An empty signature field is not one. */
function hasSignature(document: Pdf, pages: Page[]): boolean {
  const fields = new Set([
    ...dictsIn(arrayAt(dictAt(document.catalog, "AcroForm"), "Fields")),
    ...pages.flatMap((page) => dictsIn(arrayAt(page.dict, "Annots"))),
  ]);
  for (const field of fields) {
    if (dictAt(field, "V")?.has(PDFName.of("ByteRange"))) return true;
    for (const kid of dictsIn(arrayAt(field, "Kids"))) fields.add(kid);
  }
  return false;
}
