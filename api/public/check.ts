import { z } from "zod";
import { parseRegister } from "../../domain/register.js";
import { SLUG } from "../../domain/text.js";
import { currentTenant } from "../../records/directory/tenants.js";
import { findDocument, judgeFor } from "../../records/documents/documents.js";
import { checkPage } from "../../render/check-page.js";
import { Status } from "../documents/document.js";
import { DOWNLOAD_PROBLEMS, REDIRECT, redirectToFile } from "../documents/download.js";
import { notFound } from "../http/problem.js";
import { publicRoute } from "../http/route.js";
import type { QueryServices } from "../services.js";

/** A path that could name no document gets values that match no row. */
const targetOf = (params: { tenant: string; register: string }): { tenantId: string; register: string } => ({
  tenantId: SLUG.test(params.tenant.toLowerCase()) ? params.tenant.toLowerCase() : "",
  register: parseRegister(params.register) ?? "",
});

export const checkDocument = publicRoute({
  method: "GET",
  path: "/v1/public/{tenant}/documents/{register}",
  operationId: "checkDocument",
  tag: "Public",
  summary: "Check a register",
  responses: {
    200: {
      description: "What anyone may know of a document.",
      schema: z.object({
        register: z.string(),
        sha256: z.string(),
        printSha256: z.string(),
        capturedAt: z.iso.datetime(),
        status: Status,
      }),
    },
  },
  problems: { 404: "`not_found`" },

  async handle({ params }, { database }: QueryServices) {
    const { tenantId, register } = targetOf(params);
    const document = await database.withTenant(tenantId, (tx) => findDocument(tx, register));
    if (!document) throw notFound("document");
    const { sha256, printSha256, capturedAt, status } = document;
    return {
      status: 200,
      body: {
        register,
        sha256,
        printSha256: printSha256 ?? sha256,
        capturedAt: capturedAt.toISOString(),
        status: Status.parse(status),
      },
    };
  },
});

export const downloadPublicDocument = publicRoute({
  method: "GET",
  path: "/v1/public/{tenant}/documents/{register}/file",
  operationId: "downloadPublicDocument",
  tag: "Public",
  summary: "Download a public document's sealed copy",
  responses: REDIRECT,
  problems: DOWNLOAD_PROBLEMS,
  handle({ params }, services: QueryServices) {
    const { tenantId, register } = targetOf(params);
    return redirectToFile(services, { tenantId, userId: null }, register, "sealed");
  },
});

export const showCheckPage = publicRoute({
  method: "GET",
  path: "/check/{tenant}/{register}",
  operationId: "showCheckPage",
  tag: "Public",
  summary: "The page that a document's QR code leads to",
  responses: {
    200: { description: "An HTML page." },
    404: { description: "An HTML page: there is no such register." },
  },

  handle({ params }, { database }: QueryServices) {
    const { tenantId, register } = targetOf(params);
    return database.withTenant(tenantId, async (tx) => {
      const tenant = await currentTenant(tx);
      const document = await findDocument(tx, register);
      const isPublic = document && (await judgeFor(tx, null))(document);
      const fileUrl = isPublic ? `../../v1/public/${tenantId}/documents/${register}/file` : undefined;
      const checked = document ? { ...document, status: Status.parse(document.status), fileUrl } : undefined;
      return {
        status: document ? (200 as const) : (404 as const),
        headers: {
          "Content-Type": "text/html; charset=utf-8",
          "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
        },
        body: checkPage(tenant?.name ?? "Lacre", tenant ?? { locale: "pt-BR", timeZone: "UTC" }, checked),
      };
    });
  },
});
