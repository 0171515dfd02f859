import type { Rows, Tx } from "../../adapters/database.js";
import type { Storage } from "../../adapters/storage.js";
import { publish, type Topics } from "../../adapters/topics.js";
import type { PageText, TextState } from "../../domain/page-text.js";

/** The text as far as it has been read: none, the file's own, or that with OCR's. */
export async function pagesOf(storage: Storage, text: Rows.Text | null | undefined): Promise<PageText[]> {
  if (!text) return [];
  const hasOcr = text.ocrPages.length > 0;
  if (text.state === "unreadable" && !hasOcr) return [];
  return storage.readText(text, text.state === "ready" && hasOcr ? "whole" : "native");
}

export async function progressOf(
  tx: Tx,
  ids: string[],
): Promise<(id: string) => { state: TextState; problem?: string }> {
  const select = { documentId: true, state: true, problem: true };
  const rows = new Map(
    (await tx.text.findMany({ where: { documentId: { in: ids } }, select })).map((row) => [row.documentId, row]),
  );
  return (id) => ({
    state: (rows.get(id)?.state ?? "pending") as TextState,
    problem: rows.get(id)?.problem ?? undefined,
  });
}

export const announceText = (tx: Tx, topics: Topics, tenantId: string, documentId: string): Promise<void> =>
  publish(tx, topics.documentTextExtracted, tenantId, documentId, { documentId });

/** Ends the reading of a document whose message an operator discarded. What was indexed of it stays. */
export async function giveUpOnText(tx: Tx, tenantId: string, documentId: string): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO texts AS t (tenant_id, document_id, state, problem)
    SELECT tenant_id, id, 'unreadable', 'Reading it failed, and an operator gave it up.' FROM documents WHERE id = ${documentId}::uuid
    AND tenant_id = ${tenantId}
    ON CONFLICT (tenant_id, document_id) DO UPDATE SET state = excluded.state, problem = excluded.problem WHERE t.state = 'ocr'`;
}
