import type { Rows, Tx } from "../../adapters/database.js";
import type { StoredFile } from "../../adapters/storage.js";
import {
  type Access,
  canRead,
  type Level,
  type OpenLevel,
  type Position,
  type Protected,
  type Reader,
} from "../../domain/access.js";
import { parseRegister } from "../../domain/register.js";
import { isUuid } from "../../domain/text.js";

export type DocumentRecord = Rows.Document & { grants: Pick<Rows.Grant, "userId" | "unitId">[] };

export const WITH_GRANTS = { grants: { select: { userId: true, unitId: true } } } as const;

export async function findDocument(tx: Tx, idOrRegister: string): Promise<DocumentRecord | null> {
  const register = parseRegister(idOrRegister);
  if (!register && !isUuid(idOrRegister)) return null;
  return tx.document.findFirst({ where: register ? { register } : { id: idOrRegister }, include: WITH_GRANTS });
}

export const findDocuments = async (tx: Tx, ids: string[]): Promise<DocumentRecord[]> =>
  ids.length > 0 ? tx.document.findMany({ where: { id: { in: ids } }, include: WITH_GRANTS }) : [];

export const accessOf = (document: Rows.Document): Access => ({
  level: document.accessLevel as Level,
  legalBasis: document.legalBasisId ?? undefined,
  years: document.accessYears ?? undefined,
});

export type MayRead = (document: DocumentRecord) => boolean;

/** All that `canRead` needs to know besides the document. */
export interface Standing {
  /** Null is someone not signed in. */
  reader: Reader | null;
  defaultAccess: OpenLevel;
  now: Date;
}

/** Asks the database where a user stands now. */
export async function standingOf(tx: Tx, userId: string | null): Promise<Standing> {
  const [row] = await tx.$queryRaw<{ defaultAccess: OpenLevel; positions: Position[] }[]>`
    SELECT default_access AS "defaultAccess", (
      SELECT coalesce(json_agg(json_build_object('unitId', unit_id, 'agencyId', agency_id)), '[]')
      FROM active_roles WHERE user_id = ${userId}) AS positions
    FROM tenants`;
  if (!row) throw new Error("The transaction has no tenant.");
  const { defaultAccess, positions } = row;
  return { reader: userId === null ? null : { userId, positions }, defaultAccess, now: new Date() };
}

export function protectionOf(document: DocumentRecord): Protected {
  const { unitId, agencyId, capturedAt, grants } = document;
  const position = unitId !== null && agencyId !== null ? { unitId, agencyId } : null;
  return { access: accessOf(document), capturedAt, position, grants };
}

export const judgeAt =
  ({ reader, defaultAccess, now }: Standing): MayRead =>
  (document) =>
    canRead(reader, protectionOf(document), defaultAccess, now);

/** The judge of what a user may read now. */
export const judgeFor = async (tx: Tx, userId: string | null): Promise<MayRead> =>
  judgeAt(await standingOf(tx, userId));

export function fileOf(document: Rows.Document, copy: StoredFile["copy"]): StoredFile {
  const { tenantId, id: documentId } = document;
  const sha256 = { original: document.originalSha256, sealed: document.sha256, print: document.printSha256 }[copy];
  return sha256 ? { tenantId, documentId, copy, sha256 } : fileOf(document, "sealed");
}
