import { z } from "zod";

/** One line of a person's text. Control characters and lone surrogates are refused: PostgreSQL cannot store them all. */
export const line = (maxLength: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1, "Must not be empty.")
    .max(maxLength, `Must have at most ${maxLength} characters.`)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "Must be one line of text, with no control characters.");

export const isUuid = (text: string): boolean => /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);

export const SLUG = /^[a-z0-9][a-z0-9-]{0,62}$/;
