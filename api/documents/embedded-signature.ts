import { z } from "zod";

export const EmbeddedSignature = z
  .object({
    kind: z.enum(["signature", "seal", "timestamp"]).describe("A seal says that Lacre made it."),
    signer: z
      .string()
      .nullable()
      .describe("The name on its certificate. It proves nothing unless `intact` and `trusted`."),
    issuer: z.string().nullable(),
    signedAt: z.iso.datetime().nullable().describe("The timestamp's time, or else the signer's own claim."),
    timestamp: z.object({ authority: z.string(), trusted: z.boolean() }).nullable(),
    intact: z.boolean().describe("Its bytes are as signed, and nothing added since has changed the document."),
    problem: z.enum(["bytes_changed", "changed_afterwards", "unreadable", "unsupported"]).nullable(),
    trusted: z.boolean().describe("Its certificate leads to a configured root. Revocation is not checked."),
    certification: z.literal([1, 2, 3]).nullable().describe("Its DocMDP level, if it sets one."),
    coveredBytes: z.int().nullable().describe("From the file's start."),
    after: z
      .array(z.enum(["signatures", "validation-data", "metadata", "form", "annotations", "content", "unknown"]))
      .describe("What was done to the file after it."),
  })
  .meta({
    id: "EmbeddedSignature",
    description: "A digital signature that came in the original, as judged at the capture.",
  });
