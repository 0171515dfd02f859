import { createHash } from "node:crypto";
import { PDFName } from "pdf-lib";
import { err, ok, type Result } from "../result.js";
import type { Signer } from "./cms.js";
import { addStream, drawOver, readBalance } from "./contents.js";
import { Font, plain } from "./font.js";
import { openPdf } from "./open.js";
import { type Refusal, Refused } from "./refusal.js";
import { appendSheet, type Sheet } from "./sheet.js";
import { saveSigned, type SignatureDetails } from "./signature.js";
import { stampOperators } from "./stamp.js";

/** Everything that sealing writes into a file. */
export interface SealContent {
  /** Each page's stamp is `text`, then `pageWord` and "n/N". */
  stamp: { text: string; pageWord: string };
  sheet: Sheet;
  signature: SignatureDetails;
}

export interface Sealed {
  bytes: Uint8Array;
  sha256: string;
  /** The metadata page included. */
  pages: number;
}

/** Stamps every page, appends the metadata page and signs the whole. It keeps the calling thread busy: see `SealPool`. */
export function sealPdf(original: Uint8Array, content: SealContent, signer: Signer): Promise<Result<Sealed, Refusal>> {
  return orRefusal(async () => {
    const { document, pages } = await openPdf(original);
    const { context } = document;
    const [regular, bold] = [new Font(context, "regular"), new Font(context, "bold")];
    const sheets = appendSheet(document, content.sheet, regular, bold);

    const total = pages.length + sheets.length;
    const stamp = plain(`${content.stamp.text} ${content.stamp.pageWord}`);
    const stampText = (index: number): string => `${stamp} ${index + 1}/${total}`;
    pages.forEach((page, index) => {
      drawOver(page, stampOperators(page, regular, stampText(index)));
    });
    sheets.forEach(({ page, operators }, index) => {
      const drawing = operators + stampOperators(page, regular, stampText(pages.length + index));
      page.dict.set(PDFName.of("Contents"), addStream(context, drawing));
    });
    regular.embed();
    bold.embed();

    const bytes = await saveSigned(document, sheets[0].page, content.signature, signer);
    return { bytes, sha256: createHash("sha256").update(bytes).digest("hex"), pages: total };
  });
}

/** Makes every check that `sealPdf` makes, and writes nothing. */
export function inspectPdf(original: Uint8Array): Promise<Result<{ pages: number }, Refusal>> {
  return orRefusal(async () => {
    const { pages } = await openPdf(original);
    pages.forEach(readBalance);
    return { pages: pages.length };
  });
}

async function orRefusal<Value>(work: () => Promise<Value>): Promise<Result<Value, Refusal>> {
  try {
    return ok(await work());
  } catch (error) {
    if (error instanceof Refused) return err(error.refusal);
    throw error;
  }
}
