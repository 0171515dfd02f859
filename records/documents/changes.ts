import type { Tx } from "../../adapters/database.js";
import { publish, type Topics } from "../../adapters/topics.js";

interface Named {
  tenantId: string;
  id: string;
}

/** Has the search index brought up to date with a change made in this transaction. */
export async function announceChange(tx: Tx, topics: Topics, { tenantId, id }: Named): Promise<void> {
  await tx.document.updateMany({ where: { id }, data: { revision: { increment: 1 } } });
  await publish(tx, topics.documentChanged, tenantId, id, { documentId: id });
}

/** The same for a change to who may read it, on which a search must not take the index's word meanwhile. */
export async function announceReaders(tx: Tx, topics: Topics, document: Named): Promise<void> {
  await announceChange(tx, topics, document);
  await tx.$executeRaw`
    INSERT INTO search_backlog (tenant_id, document_id, revision)
    SELECT tenant_id, id, revision FROM documents WHERE id = ${document.id}::uuid
    ON CONFLICT (tenant_id, document_id) DO UPDATE SET revision = excluded.revision`;
}
