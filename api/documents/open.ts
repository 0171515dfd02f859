// The two doors to a document: reading its content, and changing it.
import { z } from "zod";
import type { Database, Rows, Tx } from "../../adapters/database.js";
import { isAuthor } from "../../domain/signing.js";
import { isUuid } from "../../domain/text.js";
import { parseRegister } from "../../domain/register.js";
import { type Actor, audit, auditDenial } from "../../records/audit/audit.js";
import { type DocumentRecord, findDocument, judgeFor } from "../../records/documents/documents.js";
import { signersOf } from "../../records/operations/operations.js";
import { Forbidden, notFound, Problem } from "../http/problem.js";

export const Version = z.int32().describe("The document's `version`, as you last read it.");

/** The audit trail has the read, or its refusal, before anything is handed out. */
export async function openToRead(database: Database, reader: Actor, id: string, copy: string): Promise<DocumentRecord> {
  const document = await database.withTenant(reader.tenantId, async (tx) => {
    const found = await findDocument(tx, id);
    if (!found) throw notFound("document");
    const allowed = (await judgeFor(tx, reader.userId))(found);
    await (allowed ? audit : auditDenial)(tx, reader, "document.read", found.id, { copy });
    return allowed ? found : undefined;
  });
  if (!document) throw new Problem(403, "forbidden", "You may not read this document's content.");
  return document;
}

/** For its capturer and those who signed it. Other changes to it wait for this transaction. */
export async function openToChange(tx: Tx, userId: string, id: string): Promise<DocumentRecord> {
  await tx.$executeRaw`
    SELECT FROM documents WHERE id = ${isUuid(id) ? id : null}::uuid OR register = ${parseRegister(id) ?? null} FOR NO KEY UPDATE`;
  return asAuthor(await findDocument(tx, id), userId);
}

export function asAuthor(document: DocumentRecord | null, userId: string): DocumentRecord {
  if (!document) throw notFound("document");
  if (isAuthor(userId, document.capturerId, signersOf(document))) return document;
  throw new Forbidden("Only its capturer and those who signed it can do this to a document.", document.id);
}

export async function edit(
  tx: Tx,
  { id }: DocumentRecord,
  version: number,
  data: Rows.Prisma.DocumentUpdateManyMutationInput,
): Promise<void> {
  const { count } = await tx.document.updateMany({
    where: { id, version },
    data: { ...data, version: { increment: 1 } },
  });
  if (count === 0) throw new Problem(409, "version_conflict", "The document has changed. Read it again.");
}
