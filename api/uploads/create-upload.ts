import { z } from "zod";
import { limits } from "../../lib/seal/limits.js";
import { Problem } from "../http/problem.js";
import { route } from "../http/route.js";
import type { DispatchServices } from "../services.js";

const MAX_MB = limits.fileBytes / 2 ** 20;

export const Upload = z
  .object({
    id: z.uuid(),
    url: z.url(),
    fields: z.record(z.string(), z.string()),
    expiresAt: z.iso.datetime().describe("Until when the form works."),
  })
  .meta({ id: "Upload" });

export const createUpload = route({
  method: "POST",
  path: "/v1/uploads",
  operationId: "createUpload",
  tag: "Capture",
  summary: "Get a form for sending one file",
  description: "Post `fields`, then `file`, to `url` as a multipart form. The file must have exactly `size` bytes.",
  body: z.strictObject({
    size: z
      .int()
      .min(1, "The file is empty.")
      .meta({ description: `In bytes, up to ${MAX_MB} MB.`, example: 48213 }),
  }),
  responses: { 201: { description: "The form.", schema: Upload } },
  problems: { 413: "`file_too_large`" },
  async handle({ caller, body }, { storage }: DispatchServices) {
    if (body.size > limits.fileBytes) {
      throw new Problem(
        413,
        "file_too_large",
        `The file is over ${MAX_MB} MB. Split it, or scan it at a lower resolution.`,
      );
    }
    const ticket = await storage.ticket(caller.tenantId, caller.userId, body.size);
    return { status: 201, body: { ...ticket, expiresAt: ticket.expiresAt.toISOString() } };
  },
});
