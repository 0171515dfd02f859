// Sealing up to the signature: all that needs the PDF, and nothing that needs the key.
import { PDFName } from "pdf-lib";
import { archivalPart, calibratedInk, deviceInk } from "./archival.js";
import { addStream, ContentReader, drawOver } from "./contents.js";
import { Font, plain } from "./font.js";
import { type OpenPdf, openPdf } from "./open.js";
import { listPages, type Page } from "./pages.js";
import { Revision } from "./revisions/revision.js";
import { appendSheet, type Sheet } from "./sheet.js";
import { appendToSign, rewriteToSign, type Room, type SignatureDetails, type Unsigned } from "./signature.js";
import { stampOperators } from "./stamp.js";
import { type EmbeddedSignature, type Verification, verifyRevision } from "./verify/verify.js";

/** Everything that sealing writes into a file. */
export interface SealContent {
  /** Each page's stamp is `text`, then `pageWord` and "n/N". */
  stamp: { text: string; pageWord: string };
  sheet: Sheet;
  signature: SignatureDetails;
}

export interface DraftJob {
  original: Uint8Array;
  content: SealContent;
  room: Room;
  roots: Uint8Array[];
  /** The original's signatures, if `content` was written knowing them. */
  signatures?: EmbeddedSignature[];
}

export type Copy = Unsigned & { pages: number };

export interface Drafts {
  stamped: Copy;
  /** Of a signed original, unless it forbids even this. */
  appended?: Copy;
  originalPages: number;
}

/** If the original has signatures that the content does not know of, it returns those and drafts nothing. */
export async function draft(job: DraftJob): Promise<Drafts | Verification> {
  const { original, content, room, roots, signatures } = job;
  const opened = await openPdf(original);
  if (opened.signed && !signatures) return verifyRevision(new Revision(opened.file), roots);

  const originalPages = opened.pages.length;
  const stamped = await stamp(opened, content, room);
  if (!opened.signed || signatures?.some(({ certification }) => certification === 1)) return { stamped, originalPages };
  const revision = new Revision(opened.file);
  const [first] = listPages(revision) as [Page];
  return {
    stamped,
    originalPages,
    appended: { ...appendToSign(revision, first, content.signature, room), pages: originalPages },
  };
}

/** Makes every check of the original that sealing makes, and writes nothing. */
export async function inspect({ original, roots }: Pick<DraftJob, "original" | "roots">): Promise<Verification> {
  const { file, pages, signed } = await openPdf(original);
  const reader = new ContentReader(file.length);
  for (const page of pages) reader.balanceOf(page);
  return signed ? verifyRevision(new Revision(file), roots) : { pages: pages.length, signatures: [] };
}

async function stamp({ file, document, pages }: OpenPdf, content: SealContent, room: Room): Promise<Copy> {
  const { context } = document;
  const part = archivalPart(document);
  const [regular, bold] = [new Font(context, "regular"), new Font(context, "bold")];
  const ink = part ? calibratedInk(document) : deviceInk;
  const sheets = appendSheet(document, content.sheet, { regular, bold, ink });

  const total = pages.length + sheets.length;
  const words = plain(`${content.stamp.text} ${content.stamp.pageWord}`);
  const stampOn = (page: Page, index: number): string =>
    stampOperators(page, regular, ink, `${words} ${index + 1}/${total}`);
  const reader = new ContentReader(file.length);
  pages.forEach((page, index) => drawOver(page, reader.balanceOf(page), stampOn(page, index)));
  sheets.forEach(({ page, operators }, index) => {
    page.dict.set(PDFName.of("Contents"), addStream(context, operators + stampOn(page, pages.length + index)));
  });
  for (const font of [regular, bold]) font.embed({ listCodes: part === 1 });
  return { ...(await rewriteToSign(document, sheets[0].page, content.signature, room)), pages: total };
}
