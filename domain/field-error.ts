export interface FieldError {
  /** Such as `access.legalBasis` or `signers[1]`. */
  field: string;
  code: string;
  detail: string;
}

export const fieldError = (field: string, code: string, detail: string): FieldError => ({ field, code, detail });

export const fieldName = (path: readonly PropertyKey[]): string =>
  path
    .map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`))
    .join("")
    .replace(/^\./, "");
