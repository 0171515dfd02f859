import { z } from "zod";
import { type FieldError, fieldError, fieldName } from "../../domain/field-error.js";
import { err, ok, type Result } from "../../lib/result.js";

/** More than this many errors are noise, and would let a small request draw a large answer. */
const MAX_ERRORS = 100;

export function validate<Value>(schema: z.ZodType<Value>, input: unknown): Result<Value, FieldError[]> {
  const parsed = schema.safeParse(input, { reportInput: true });
  return parsed.success ? ok(parsed.data) : err(parsed.error.issues.flatMap(errorsOf).slice(0, MAX_ERRORS));
}

function errorsOf(issue: z.core.$ZodIssue): FieldError[] {
  if (issue.code === "unrecognized_keys") {
    // Ignoring a misspelt `access` or `dryRun` would do what the caller meant to avoid.
    return issue.keys.map((key) =>
      fieldError(fieldName([...issue.path, key]), "unknown_field", "There is no such field."),
    );
  }
  const field = fieldName(issue.path) || "body";
  if (issue.code === "invalid_type" && issue.input === undefined)
    return [fieldError(field, "required", "This is required.")];
  return [fieldError(field, "invalid", issue.message)];
}

/** The fields of an object that are well formed, each judged alone. */
export function wellFormedFields(schema: z.ZodType, input: unknown): Record<string, unknown> {
  if (!(schema instanceof z.ZodObject) || typeof input !== "object" || input === null) return {};
  const fields = Object.entries(schema.shape as Record<string, z.ZodType>).flatMap(([name, field]) => {
    const parsed = field.safeParse((input as Record<string, unknown>)[name]);
    return parsed.success ? [[name, parsed.data] as const] : [];
  });
  return Object.fromEntries(fields);
}
