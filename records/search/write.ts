// Whatever changed, a document is written to the index whole, from the database and the object store.
import { Readable } from "node:stream";
import type { Database, Rows, Tx } from "../../adapters/database.js";
import { isOutage } from "../../adapters/outage.js";
import type { Search, Write } from "../../adapters/search/search.js";
import type { Storage } from "../../adapters/storage.js";
import { keysOfDocument } from "../../domain/access-keys.js";
import { cleanText, indexable, type PageText } from "../../domain/page-text.js";
import { whoSigned } from "../../domain/signing.js";
import { type DocumentRecord, findDocuments, protectionOf } from "../documents/documents.js";
import { signersOf } from "../operations/operations.js";
import { pagesOf } from "../texts/texts.js";

export interface IndexServices {
  database: Database;
  storage: Storage;
  search: Search;
}

export interface Source {
  document: DocumentRecord;
  text: Rows.Text | undefined;
}

export async function readSources(tx: Tx, ids: string[]): Promise<Source[]> {
  const documents = await findDocuments(tx, ids);
  const texts = new Map(
    (await tx.text.findMany({ where: { documentId: { in: ids } } })).map((row) => [row.documentId, row]),
  );
  return documents.map((document) => ({ document, text: texts.get(document.id) }));
}

export function writeOf({ document, text }: Source, pages: PageText[]): Write {
  const { id, name, register, externalId, classId, capturerId, status, capturedAt, revision } = document;
  const attributes = Object.entries(document.attributes as Record<string, string>).map((pair) => pair.join(": "));
  return {
    // Neither part ever falls.
    version: revision + (text ? (text.state === "ocr" ? 1 : 2) : 0),
    entry: {
      id,
      about: [name, register, ...(externalId ? [externalId] : [])].map(cleanText),
      class: classId,
      capturer: capturerId,
      signers: whoSigned(signersOf(document)).map(({ user }) => user),
      status,
      capturedAt,
      ...keysOfDocument(protectionOf(document)),
      attributes: [...attributes, ...Object.values((document.scan ?? {}) as Record<string, string>)].map(cleanText),
      pages: indexable(pages).flatMap(({ number, text }) => (text ? { number, text } : [])),
    },
  };
}

/** Returns the ids that could not be written, each with its error. An outage fails them all. */
export async function writeSources(
  { storage, search }: IndexServices,
  indices: string[],
  sources: Source[],
): Promise<Map<string, Error>> {
  const failed = new Map<string, Error>();
  const load = async (source: Source): Promise<Write[]> => {
    try {
      return [writeOf(source, await pagesOf(storage, source.text))];
    } catch (error) {
      if (isOutage(error)) throw error;
      failed.set(source.document.id, error as Error);
      return [];
    }
  };
  const writes = Readable.from(sources).flatMap(load, { concurrency: 4 });
  for (const [id, type] of await search.write(indices, writes))
    failed.set(id, new Error(`The index refused it: ${type}.`));
  return failed;
}

/** Once searches see these revisions, they can take the index's word for them again. */
export async function clearBacklog(tx: Tx, written: { id: string; revision: number }[]): Promise<void> {
  await tx.$executeRaw`
    DELETE FROM search_backlog b
    USING unnest(${written.map(({ id }) => id)}::uuid[], ${written.map(({ revision }) => revision)}::int[]) AS w (id, revision)
    WHERE b.document_id = w.id AND b.revision <= w.revision`;
}
