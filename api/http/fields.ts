import { z } from "zod";
import { line } from "../../domain/text.js";

export const Sha256 = z
  .string()
  .regex(/^[0-9a-fA-F]{64}$/, "Must be 64 hexadecimal digits.")
  .toLowerCase();

export const Time = z.iso.datetime({ offset: true, error: "Must be a time such as 2026-03-31T14:05:00-03:00." });

export const DateOrTime = z
  .union([z.iso.date(), Time], "Must be a date such as 2026-03-31, or a time such as 2026-03-31T14:05:00-03:00.")
  .refine((date) => !date.startsWith("0"), "Must be in the year 1000 or later.");

/** The id of something in the directory. */
export const Id = line(128).normalize("NFC");

export const ExternalId = line(200);

/** Why a person did something, which may take several lines. */
export const Reason = z
  .string()
  .trim()
  .min(1, "Must not be empty.")
  .max(2_000, "Must have at most 2000 characters.")
  .refine((text) => !/[^\P{Cc}\t\r\n]|\p{Cs}/u.test(text), "Must have no control characters.");

/** Many clients write null for a field that they have no value for. */
export const optional = <Value>(
  schema: z.ZodType<Value>,
  description: string,
): z.ZodOptional<z.ZodType<Value | undefined>> =>
  schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional()
    .describe(description);
