import { z } from "zod";
import { fileOf, findDocument, judgeFor } from "../../records/documents/documents.js";
import { notFound, Problem } from "../http/problem.js";
import { route } from "../http/route.js";
import type { QueryServices, Services } from "../services.js";

export const REDIRECT = { 302: { description: "`Location` is the file, for five minutes." } };
export const DOWNLOAD_PROBLEMS = { 403: "`forbidden`", 404: "`not_found`" };

/** Sends a reader on to a copy of a document. `userId` is null for someone who has not signed in. */
export async function redirectToFile(
  { database, storage }: Services,
  { tenantId, userId }: { tenantId: string; userId: string | null },
  id: string,
  copy: "sealed" | "original",
): Promise<{ status: 302; headers: { Location: string } }> {
  const document = await database.withTenant(tenantId, async (tx) => {
    const found = await findDocument(tx, id);
    if (!found) throw notFound("document");
    if ((await judgeFor(tx, userId))(found)) return found;
    throw new Problem(403, "forbidden", "You may not read this document's content.");
  });
  const name = `${document.register}${copy === "original" ? "-original" : ""}.pdf`;
  return { status: 302, headers: { Location: await storage.downloadUrl(fileOf(document, copy), name) } };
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
      .describe("`original` is the bytes that were sent. `print` is the stamped copy, the same file as `sealed`."),
  }),
  responses: REDIRECT,
  problems: DOWNLOAD_PROBLEMS,
  handle: ({ caller, params, query }, services: QueryServices) =>
    redirectToFile(services, caller, params.id, query.copy === "original" ? "original" : "sealed"),
});
