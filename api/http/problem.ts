import { STATUS_CODES } from "node:http";
import { z } from "zod";
import type { FieldError } from "../../domain/field-error.js";

export const ProblemBody = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string().describe("Stable: programs may depend on it."),
    detail: z.string().describe("The cause, and what to do."),
    errors: z
      .array(z.object({ field: z.string(), code: z.string(), detail: z.string() }))
      .optional()
      .describe("With `validation_failed`, every invalid field."),
  })
  .meta({ id: "Problem", description: "An RFC 9457 problem." });

/** A refusal that the client is told of. Throwing one rolls back the request's transaction. */
export class Problem extends Error {
  readonly body: z.infer<typeof ProblemBody>;

  constructor(status: number, code: string, detail: string, errors?: FieldError[]) {
    super(detail);
    this.body = { type: "about:blank", title: STATUS_CODES[status] ?? "", status, code, detail, errors };
  }
}

/** A 403, which the audit trail records against `resource`. */
export class Forbidden extends Problem {
  readonly resource: string;

  constructor(detail: string, resource: string) {
    super(403, "forbidden", detail);
    this.resource = resource;
  }
}

export const notFound = (what: string): Problem => new Problem(404, "not_found", `There is no such ${what}.`);

export const validationFailed = (errors: FieldError[]): Problem =>
  new Problem(422, "validation_failed", errors.map(({ field, detail }) => `${field}: ${detail}`).join(" "), errors);
