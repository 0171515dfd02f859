import { type PdfiumPool, TEXT_MS } from "../../adapters/pdfium/pool.js";
import { publish } from "../../adapters/topics.js";
import { reject, type Running } from "../../lib/streaming/index.js";
import { fileOf } from "../../records/documents/documents.js";
import { announceText, giveUpOnText } from "../../records/texts/texts.js";
import type { DocumentCaptured } from "../../schemas/events.js";
import { onDiscard, stage, type StageMessage, type StageServices } from "../stage.js";

type Services = StageServices & { pdfium: PdfiumPool };

/** From the original: on the sealed copy every page has the stamp's words, and no scan would look empty. */
async function extract(message: StageMessage<DocumentCaptured>, services: Services): Promise<unknown> {
  const { database, storage, topics, pdfium, log } = services;
  const [{ tenantId }, { documentId }] = [message, message.value];
  const document = await database.withTenant(tenantId, (tx) => tx.document.findFirst({ where: { id: documentId } }));
  if (!document) return reject("There is no such document.");
  const read = await pdfium.readText(await storage.readFile(fileOf(document, "original")), message.signal);
  if (read.ok) await storage.putText({ tenantId, documentId }, "native", read.value.pages);
  else log.warn({ tenant: tenantId, documentId, problem: read.error }, "Text cannot be read");

  const { ocrPages = [] } = read.ok ? read.value : {};
  const outcome = read.ok
    ? { state: ocrPages.length > 0 ? "ocr" : "ready" }
    : { state: "unreadable", problem: read.error };
  return message.transaction(async (tx) => {
    await tx.text.createMany({ data: { tenantId, documentId, ocrPages, ...outcome }, skipDuplicates: true });
    if (read.ok) await announceText(tx, topics, tenantId, documentId);
    if (ocrPages.length > 0) await publish(tx, topics.ocrRequested, tenantId, documentId, { documentId, done: 0 });
  });
}

export const startExtracting = (services: Services): Promise<Running> =>
  services.topics.documentCaptured.consume({
    group: "extract",
    // Each holds its file in memory.
    concurrency: 2 * services.pdfium.threads,
    timeoutMs: 3 * TEXT_MS,
    handler: stage((message) => extract(message, services)),
    onDiscard: onDiscard(giveUpOnText),
  });
