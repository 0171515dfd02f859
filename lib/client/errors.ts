export interface Problem {
  status: number;
  code: string;
  detail: string;
  errors?: { field: string; code: string; detail: string }[];
}

/** Lacre, or its object store, answered with a refusal. */
export class LacreError extends Error {
  override readonly name = "LacreError";
  readonly status: number;
  /** Stable, such as `not_found` or `validation_failed`. */
  readonly code: string;
  /** With `validation_failed`, every invalid field. */
  readonly errors: NonNullable<Problem["errors"]>;

  constructor({ status, code, detail, errors = [] }: Problem) {
    super(detail);
    this.status = status;
    this.code = code;
    this.errors = errors;
  }
}

/** No answer came, even after the retries. */
export class UnreachableError extends Error {
  override readonly name = "UnreachableError";
}
