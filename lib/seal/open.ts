import { PDFBool, PDFCatalog, type PDFContext, PDFDict, PDFInvalidObject, PDFName, PDFRawStream } from "pdf-lib";
import { decrypt, Encryption } from "./decrypt.js";
import { listItems, signaturesIn } from "./form.js";
import { inflatesTooFar, overflowCount } from "./inflate.js";
import { limits } from "./limits.js";
import { listPages, type Page } from "./pages.js";
import { Parser, type Pdf, restoreEnd } from "./parser.js";
import { damaged, fileTooLarge, notAPdf, Refused, tooComplex, tooManyObjects } from "./refusal.js";
import { Revision } from "./revisions/revision.js";
import { removeSignatures } from "./unsign.js";

export interface OpenPdf {
  file: Buffer;
  document: Pdf;
  pages: Page[];
  /** The file has signatures, which the document is without. */
  signed: boolean;
}

/** Viewers look for the header this far into a file, because mail and web servers put things before it. */
const HEADER_WINDOW = 1024;

export function asPdfFile(input: Uint8Array): Buffer {
  const file = Buffer.from(input.buffer, input.byteOffset, input.byteLength);
  if (!file.subarray(0, HEADER_WINDOW).includes("%PDF-")) throw notAPdf();
  return file;
}

/** Parses a PDF for rewriting, or throws the `Refused` that says why it cannot be rewritten faithfully. */
export async function openPdf(input: Uint8Array): Promise<OpenPdf> {
  const file = asPdfFile(input);
  if (file.length > limits.fileBytes) throw fileTooLarge();
  if (isCutShort(file)) throw damaged("it ends too soon, as an interrupted download does");

  const context = await parse(file);
  const catalog = context.lookup(context.trailerInfo.Root);
  if (!(catalog instanceof PDFCatalog)) throw unreadable();
  if (catalog.lookup(PDFName.of("NeedsRendering")) === PDFBool.True) {
    throw tooComplex("it is a dynamic XFA form, whose pages only Adobe's programs can draw");
  }
  const scanned = tidy({ context, catalog });
  if (signaturesIn(listItems(scanned.document, scanned.pages)).size === 0) return { file, ...scanned, signed: false };

  // Both copies of a signed file must show one document, and the sealed one keeps its cross-reference sections.
  const { document, pages } = tidy(new Revision(file).whole());
  removeSignatures(document, pages);
  return { file, document, pages, signed: true };
}

function tidy(document: Pdf): Pick<OpenPdf, "document" | "pages"> {
  tidyObjects(document.context);
  return { document, pages: listPages(document) };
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
    const encryption = Encryption.of(first);
    const context = encryption ? await decrypt(file, first, encryption) : first;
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
  if (objects.length > limits.objects) throw tooManyObjects();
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
