import type { Rows, Tx } from "../../adapters/database.js";
import type { StoredFile } from "../../adapters/storage.js";
import { type Access, canRead, type Level, type OpenLevel, type Position } from "../../domain/access.js";
import { parseRegister } from "../../domain/register.js";
import { isUuid } from "../../domain/text.js";

export type DocumentRecord = Rows.Document & { grants: Pick<Rows.Grant, "userId" | "unitId">[] };

export const WITH_GRANTS = { grants: { select: { userId: true, unitId: true } } } as const;

export async function findDocument(tx: Tx, idOrRegister: string): Promise<DocumentRecord | null> {
  const register = parseRegister(idOrRegister);
  if (!register && !isUuid(idOrRegister)) return null;
  return tx.document.findFirst({ where: register ? { register } : { id: idOrRegister }, include: WITH_GRANTS });
}

export const accessOf = (document: Rows.Document): Access => ({
  level: document.accessLevel as Level,
  legalBasis: document.legalBasisId ?? undefined,
  years: document.accessYears ?? undefined,
});

export type MayRead = (document: DocumentRecord) => boolean;

/** Asks the database where a user stands now, and returns the judge of what they may read. Null is someone not signed in. */
export async function judgeFor(tx: Tx, userId: string | null): Promise<MayRead> {
  const [standing] = await tx.$queryRaw<{ defaultAccess: OpenLevel; positions: Position[] }[]>`
    SELECT default_access AS "defaultAccess", (
      SELECT coalesce(json_agg(json_build_object('unitId', unit_id, 'agencyId', agency_id)), '[]')
      FROM active_roles WHERE user_id = ${userId}) AS positions
    FROM tenants`;
  if (!standing) return () => false;
  const reader = userId === null ? null : { userId, positions: standing.positions };
  const now = new Date();
  return (document) => {
    const { unitId, agencyId, capturedAt, grants } = document;
    const position = unitId !== null && agencyId !== null ? { unitId, agencyId } : null;
    return canRead(reader, { access: accessOf(document), capturedAt, position, grants }, standing.defaultAccess, now);
  };
}

export function fileOf(document: Rows.Document, copy: StoredFile["copy"]): StoredFile {
  const { tenantId, id: documentId } = document;
  const sha256 = { original: document.originalSha256, sealed: document.sha256, print: document.printSha256 }[copy];
  return sha256 ? { tenantId, documentId, copy, sha256 } : fileOf(document, "sealed");
}
