import { z } from "zod";
import type { StoredFile } from "../../adapters/storage.js";
import type { Actor } from "../../records/audit/audit.js";
import { fileOf } from "../../records/documents/documents.js";
import { route } from "../http/route.js";
import type { QueryServices, Services } from "../services.js";
import { openToRead } from "./open.js";

export const REDIRECT = { 302: { description: "`Location` is the file, for five minutes." } };
export const DOWNLOAD_PROBLEMS = { 403: "`forbidden`", 404: "`not_found`" };

/** Sends a reader on to a copy of a document. */
export async function redirectToFile(
  { database, storage }: Services,
  reader: Actor,
  id: string,
  copy: StoredFile["copy"],
): Promise<{ status: 302; headers: { Location: string } }> {
  const document = await openToRead(database, reader, id, copy);
  const file = fileOf(document, copy);
  const name = `${document.register}${file.copy === "sealed" ? "" : `-${file.copy}`}.pdf`;
  return { status: 302, headers: { Location: await storage.downloadUrl(file, name) } };
}

export const downloadDocument = route({
  method: "GET",
  path: "/v1/documents/{id}/file",
  operationId: "downloadDocument",
  tag: "Documents",
  summary: "Download a document",
  query: z.strictObject({
    copy: z
      .enum(["sealed", "original", "print"])
      .default("sealed")
      .describe(
        "`original` is the bytes that were sent. `print` is the stamped copy, which is `sealed` unless the original was signed.",
      ),
  }),
  responses: REDIRECT,
  problems: DOWNLOAD_PROBLEMS,
  handle: ({ caller, params, query }, services: QueryServices) =>
    redirectToFile(services, caller, params.id, query.copy),
});
