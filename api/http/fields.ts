import { z } from "zod";
import { line } from "../../domain/text.js";

export const Sha256 = z
  .string()
  .regex(/^[0-9a-fA-F]{64}$/, "Must be 64 hexadecimal digits.")
  .toLowerCase();

export const Time = z.iso.datetime({ offset: true, error: "Must be a time such as 2026-03-31T14:05:00-03:00." });

/** The id of something in the directory. */
export const Id = line(128).normalize("NFC");

export const ExternalId = line(200);
