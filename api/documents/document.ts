import { z } from "zod";
import type { Tx } from "../../adapters/database.js";
import { LEVELS } from "../../domain/access.js";
import { KINDS, LEGAL_VALUES } from "../../domain/legal-value.js";
import { TEXT_STATES } from "../../domain/page-text.js";
import {
  accessOf,
  type DocumentRecord,
  findDocument,
  judgeFor,
  type MayRead,
  WITH_GRANTS,
} from "../../records/documents/documents.js";
import { signersOf } from "../../records/operations/operations.js";
import { progressOf } from "../../records/texts/texts.js";
import { Scan } from "../captures/request.js";
import { notFound } from "../http/problem.js";
import { EmbeddedSignature } from "./embedded-signature.js";

/** How many earlier documents with the same original are considered. */
const MAX_DUPLICATES = 100;

export const Access = z
  .object({ level: z.enum(LEVELS), legalBasis: z.string().optional(), years: z.int().optional() })
  .meta({ id: "Access" });

export const Status = z.enum(["active", "replaced", "annulled", "disposed"]);

const CONTENT = "Content: null unless `canRead`.";

export const Document = z
  .object({
    id: z.uuid(),
    register: z.string().meta({ example: "2026-7KQ2ZD" }),
    name: z.string(),
    class: z.string(),
    kind: z.enum(KINDS),
    pages: z.int().describe("Of the sealed copy."),
    bytes: z.int().describe("Of the sealed copy."),
    sha256: z.string().describe("Of the sealed copy."),
    originalSha256: z.string().nullable().describe(CONTENT),
    printSha256: z.string().describe("Of the stamped copy. It differs from `sha256` if the original was signed."),
    embeddedSignatures: z.array(EmbeddedSignature).nullable().describe(CONTENT),
    capturedAt: z.iso.datetime(),
    producedAt: z.iso.date().nullable(),
    capturer: z.object({ user: z.string(), role: z.string().nullable() }),
    signers: z.array(
      z.object({
        user: z.string(),
        role: z.string().nullable(),
        answer: z.enum(["sign", "refuse"]),
        at: z.iso.datetime(),
      }),
    ),
    access: Access,
    legalValue: z.enum(LEGAL_VALUES),
    status: Status,
    version: z.int().describe("Counts edits, from 1."),
    replaces: z.uuid().nullable(),
    replacedBy: z.uuid().nullable(),
    annulment: z
      .object({ user: z.string(), at: z.iso.datetime(), reason: z.string().nullable().describe(CONTENT) })
      .nullable(),
    duplicates: z.array(z.uuid()).describe("Earlier documents with the same original that you may read."),
    externalId: z.string().nullable(),
    attributes: z.record(z.string(), z.string()).nullable().describe(CONTENT),
    scan: Scan.nullable().describe(CONTENT),
    text: z
      .object({ state: z.enum(TEXT_STATES), problem: z.string().optional() })
      .describe("How far its text has been read. If it could not be, `problem` says why."),
    canRead: z.boolean().describe("Whether you may read its content."),
  })
  .meta({ id: "Document" });

export type Document = z.infer<typeof Document>;

export async function viewOf(tx: Tx, userId: string, idOrRegister: string): Promise<Document> {
  const document = await findDocument(tx, idOrRegister);
  const [view] = document ? await documentViews(tx, [document], await judgeFor(tx, userId)) : [];
  if (!view) throw notFound("document");
  return view;
}

/** Documents as one reader may see them: metadata always, content only if they may read it. */
export async function documentViews(tx: Tx, documents: DocumentRecord[], mayRead: MayRead): Promise<Document[]> {
  const copies = await readableCopies(tx, documents.filter(mayRead), mayRead);
  const progress = await progressOf(
    tx,
    documents.map(({ id }) => id),
  );
  return documents.map((document) => {
    const canRead = mayRead(document);
    const annulment = document.annulment as Document["annulment"];
    const earlier = copies.filter(
      (copy) => canRead && copy.originalSha256 === document.originalSha256 && isEarlier(copy, document),
    );
    return {
      id: document.id,
      register: document.register,
      name: document.name,
      class: document.classId,
      kind: document.kind as Document["kind"],
      pages: document.pages,
      bytes: document.bytes,
      sha256: document.sha256,
      originalSha256: canRead ? document.originalSha256 : null,
      printSha256: document.printSha256 ?? document.sha256,
      embeddedSignatures: canRead ? (document.embedded as Document["embeddedSignatures"]) : null,
      capturedAt: document.capturedAt.toISOString(),
      producedAt: document.producedAt?.toISOString().slice(0, 10) ?? null,
      capturer: { user: document.capturerId, role: document.roleId },
      signers: signersOf(document).map(({ user, role, answer, at }) => ({
        user,
        role,
        answer,
        at,
      })) as Document["signers"],
      access: accessOf(document),
      legalValue: document.legalValue as Document["legalValue"],
      status: document.status as Document["status"],
      version: document.version,
      replaces: document.replacesId,
      replacedBy: document.replacedById,
      annulment: annulment && { ...annulment, reason: canRead ? annulment.reason : null },
      duplicates: earlier.map((copy) => copy.id),
      externalId: document.externalId,
      attributes: canRead ? (document.attributes as Document["attributes"]) : null,
      scan: canRead ? (document.scan as Document["scan"]) : null,
      text: progress(document.id),
      canRead,
    };
  });
}

const isEarlier = (a: DocumentRecord, b: DocumentRecord): boolean =>
  a.capturedAt < b.capturedAt || (a.capturedAt <= b.capturedAt && a.id < b.id);

/** The first documents that have each of these originals, of those that the reader may read. */
async function readableCopies(tx: Tx, documents: DocumentRecord[], mayRead: MayRead): Promise<DocumentRecord[]> {
  const hashes = [...new Set(documents.map((document) => document.originalSha256))];
  const found = await tx.$queryRaw<{ id: string }[]>`
    SELECT copy.id::text FROM unnest(${hashes}::text[]) AS hash, LATERAL (
      SELECT id FROM documents WHERE original_sha256 = hash ORDER BY captured_at, id LIMIT ${MAX_DUPLICATES}) AS copy`;
  if (found.length === hashes.length) return [];
  const copies = await tx.document.findMany({
    where: { id: { in: found.map((row) => row.id) } },
    orderBy: [{ capturedAt: "asc" }, { id: "asc" }],
    include: WITH_GRANTS,
  });
  return copies.filter(mayRead);
}
