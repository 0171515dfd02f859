import { z } from "zod";
import { LEVELS } from "../../domain/access.js";
import { KINDS } from "../../domain/legal-value.js";
import { line } from "../../domain/text.js";
import { DateOrTime, ExternalId, Id, optional } from "../http/fields.js";

const MAX_SIGNERS = 500;
const MAX_ATTRIBUTES = 100;

export const Scan = z
  .strictObject({
    subject: line(1_000),
    author: line(1_000),
    scannedAt: z.union(
      [z.iso.date(), z.iso.datetime({ offset: true, local: true })],
      "Must be a date such as 2026-03-31, or a time.",
    ),
    scannedBy: line(1_000),
    place: line(1_000),
    documentType: line(1_000),
  })
  .partial()
  .meta({ id: "Scan", description: "The descriptive fields of Decree 10.278/2020, annex II." });

export const AccessChoice = z.strictObject({
  level: z.enum(LEVELS),
  legalBasis: optional(Id, "For `secret` and `classified`."),
  years: optional(z.number(), "For `classified`: 5, 15 or 25."),
});

const Signer = z
  .strictObject({ user: optional(Id, "A user's id."), role: optional(Id, "A role's id.") })
  .refine(({ user, role }) => (user === undefined) !== (role === undefined), "Must have either `user` or `role`.");

export const CaptureRequest = z
  .strictObject({
    uploadId: line(100),
    name: line(1_000).describe("Everyone in the tenant can see the name, whatever the access level."),
    class: optional(Id, "A class's code. Default: the tenant's default class."),
    role: optional(Id, "The role to capture in. Default: your only active role."),
    kind: optional(z.enum(KINDS), "Default: `born-digital`."),
    signers: optional(
      z.array(Signer).max(MAX_SIGNERS),
      "If you list yourself, you sign by capturing. Anyone else is asked, and sealing waits for every answer.",
    ),
    access: optional(AccessChoice, "Default: the tenant's level."),
    scan: optional(Scan, "Only with `kind: scan`."),
    replaces: optional(
      line(100),
      "The id or register of a document that you captured or signed. This becomes its new version.",
    ),
    externalId: optional(
      ExternalId,
      "Your own key, unique in the tenant. The same bytes again get the first operation.",
    ),
    producedAt: optional(DateOrTime, "The date on the document. Of a time, the date as written counts."),
    attributes: optional(
      z
        .record(line(100), line(2_000))
        .refine((pairs) => Object.keys(pairs).length <= MAX_ATTRIBUTES, `Must have at most ${MAX_ATTRIBUTES} pairs.`),
      `Up to ${MAX_ATTRIBUTES} pairs of text. They are content: only those who may read the document see them.`,
    ),
  })
  .meta({
    id: "CaptureRequest",
    example: { uploadId: "0b0e7c1e-5d0b-4a57-9c55-3f6f1d1c2a10", name: "Ofício 42/2026", signers: [{ user: "clerk" }] },
  });

export type CaptureRequest = z.infer<typeof CaptureRequest>;
