import pLimit from "p-limit";
import type { Rows } from "../../adapters/database.js";
import type { Storage } from "../../adapters/storage.js";
import { publish } from "../../adapters/topics.js";
import { withOcr } from "../../domain/page-text.js";
import type { Running } from "../../lib/streaming/index.js";
import { currentTenant } from "../../records/directory/tenants.js";
import { fileOf } from "../../records/documents/documents.js";
import { announceText, giveUpOnText } from "../../records/texts/texts.js";
import type { OcrRequested } from "../../schemas/events.js";
import { onDiscard, stage, type StageMessage, type StageServices } from "../stage.js";
import type { OcrReader } from "./reader.js";

type Services = StageServices & { reader: OcrReader };

/**
 * A message reads this many pages and publishes the next, so a crash loses no more, and short scans pass a long one.
 * Stored slices are found by it: change it only when no scan is under way.
 */
const SLICE = 4;

async function readSlice(message: StageMessage<OcrRequested>, services: Services): Promise<void> {
  const { database, storage, topics, reader } = services;
  const [{ tenantId }, { documentId, done }] = [message, message.value];
  const [text, document, tenant] = await database.withTenant(
    tenantId,
    async (tx) =>
      [
        await tx.text.findFirst({ where: { documentId, state: "ocr", ocrDone: done } }),
        await tx.document.findFirst({ where: { id: documentId } }),
        await currentTenant(tx),
      ] as const,
  );
  if (!text || !document || !tenant) return;

  const numbers = text.ocrPages.slice(done, done + SLICE);
  const file = await storage.readFile(fileOf(document, "original"));
  await storage.putText(text, `ocr-${done}`, await reader.read(file, numbers, tenant.locale, message.signal));
  const ocrDone = done + numbers.length;
  const isLast = ocrDone === text.ocrPages.length;
  if (isLast) await assemble(storage, text);

  await message.transaction(async (tx) => {
    await tx.text.updateMany({
      where: { documentId, state: "ocr" },
      data: { ocrDone, state: isLast ? "ready" : "ocr" },
    });
    if (isLast) await announceText(tx, topics, tenantId, documentId);
    else await publish(tx, topics.ocrRequested, tenantId, documentId, { documentId, done: ocrDone });
  });
}

async function assemble(storage: Storage, text: Rows.Text): Promise<void> {
  const starts = text.ocrPages.map((_, index) => index).filter((index) => index % SLICE === 0);
  const slices = await pLimit(8).map(starts, (start) => storage.readText(text, `ocr-${start}`));
  const recognised = new Map(slices.flat().map((page) => [page.number, page]));
  const pages = (await storage.readText(text, "native")).map((page) => {
    const ocr = recognised.get(page.number);
    return ocr ? { ...withOcr(page, ocr.text), problem: ocr.problem } : page;
  });
  await storage.putText(text, "whole", pages);
}

export const startOcr = (services: Services): Promise<Running> =>
  services.topics.ocrRequested.consume({
    group: "ocr",
    concurrency: services.reader.threads + 1,
    timeoutMs: 90 * 60_000,
    handler: stage((message) => readSlice(message, services)),
    onDiscard: onDiscard(giveUpOnText),
  });
