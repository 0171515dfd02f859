import { z } from "zod";
import { pagesOf } from "../../records/texts/texts.js";
import { Problem } from "../http/problem.js";
import { route } from "../http/route.js";
import type { QueryServices } from "../services.js";
import { DOWNLOAD_PROBLEMS } from "./download.js";
import { openToRead } from "./open.js";

export const DocumentText = z.object({
  pages: z.array(
    z.object({
      number: z.int(),
      text: z.string(),
      source: z.enum(["native", "ocr"]),
      problem: z.string().optional().describe("Why some of the page's text is missing."),
    }),
  ),
});

export const readDocumentText = route({
  method: "GET",
  path: "/v1/documents/{id}/text",
  operationId: "readDocumentText",
  tag: "Documents",
  summary: "Read the original's text, page by page",
  responses: { 200: { description: "Every page.", schema: DocumentText } },
  problems: { ...DOWNLOAD_PROBLEMS, 409: "`text_not_ready`", 422: "`text_unreadable`, with the reason" },

  async handle({ caller, params }, { database, storage }: QueryServices) {
    const { id: documentId } = await openToRead(database, caller, params.id, "text");
    const text = await database.withTenant(caller.tenantId, (tx) => tx.text.findFirst({ where: { documentId } }));
    if (text?.state === "ready") return { status: 200, body: { pages: await pagesOf(storage, text) } };
    if (text?.problem) throw new Problem(422, "text_unreadable", `The text cannot be read. ${text.problem}`);
    const progress = text
      ? `OCR has read ${text.ocrDone} of ${text.ocrPages.length} pages.`
      : "It has not been read yet.";
    throw new Problem(409, "text_not_ready", `The text is not ready. ${progress}`);
  },
});
