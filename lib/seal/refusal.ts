import { limits } from "./limits.js";

export type RefusalCode = "not_a_pdf" | "pdf_needs_password" | "pdf_damaged" | "pdf_too_complex";

/** Why a file cannot be sealed. Trying the same bytes again gives the same answer. */
export interface Refusal {
  code: RefusalCode;
  /** What is wrong and what to do, for the person who brought the file. It never quotes the file. */
  detail: string;
}

/** Carries a refusal out of the depths of a PDF. The library's entry points turn it back into a value. */
export class Refused extends Error {
  readonly refusal: Refusal;

  constructor(code: RefusalCode, detail: string) {
    super(detail);
    this.refusal = { code, detail };
  }
}

export const notAPdf = (): Refused =>
  new Refused("not_a_pdf", "The file is not a PDF. Export or print it to PDF and use that.");

export const needsPassword = (): Refused =>
  new Refused(
    "pdf_needs_password",
    "The PDF needs a password or a private key to open. Save a copy without the protection and use that.",
  );

export const damaged = (symptom: string): Refused =>
  new Refused("pdf_damaged", `The PDF is damaged: ${symptom}. Download, export or scan it again and use the new file.`);

export const tooComplex = (excess: string): Refused =>
  new Refused(
    "pdf_too_complex",
    `The PDF is too complex to seal: ${excess}. Split it, or print it to a new PDF, and use that.`,
  );

export const fileTooLarge = (): Refused => tooComplex(`it is larger than ${limits.fileBytes / 2 ** 20} MB`);

export const tooManyObjects = (): Refused => tooComplex(`it has more than ${limits.objects} objects`);
