import type { Tx } from "../../adapters/database.js";
import { publish, type Topics } from "../../adapters/topics.js";
import { legalValueOf } from "../../domain/legal-value.js";
import { whoSigned } from "../../domain/signing.js";
import type { Sealed } from "../../lib/seal/index.js";
import { audit } from "../../records/audit/audit.js";
import { announceChange } from "../../records/documents/changes.js";
import { failOperation } from "../../records/operations/rest.js";
import { lockOperation } from "../../records/operations/operations.js";
import { namedQuery } from "../../records/sql.js";
import type { Capture } from "./begin.js";

const complete = namedQuery(new URL("./complete.sql", import.meta.url));

/** The operation, the document, its grants, its audit entry and its event: all or none. False if no document was made. */
export async function completeCapture(
  tx: Tx,
  topics: Topics,
  capture: Capture,
  sealed: Sealed,
  capturedAt: Date,
): Promise<boolean> {
  const { tenantId, token, documentId, register, capturerId, input, signers } = capture;
  if (input.replaces && !(await supersede(tx, topics, capture, input.replaces))) return false;
  const document = {
    tenant_id: tenantId,
    id: documentId,
    register,
    name: input.name,
    class_id: input.classId,
    kind: input.kind,
    pages: sealed.pages,
    bytes: sealed.bytes.length,
    sha256: sealed.sha256,
    original_sha256: capture.originalSha256,
    print_sha256: sealed.print?.sha256,
    embedded_signatures: sealed.signatures,
    captured_at: capturedAt,
    capturer_id: capturerId,
    role_id: input.role?.id,
    unit_id: input.role?.unitId,
    agency_id: input.role?.agencyId,
    signers,
    access_level: input.access.level,
    legal_basis_id: input.access.legalBasis,
    access_years: input.access.years,
    legal_value: legalValueOf(input.kind, signers, sealed.signatures),
    status: "active",
    version: 1,
    revision: 1,
    external_id: capture.externalId,
    produced_at: input.producedAt,
    attributes: input.attributes,
    scan: input.scan,
    replaces_id: input.replaces,
  };
  const readers = [...new Set([capturerId, ...whoSigned(signers).map(({ user }) => user)])];
  const step = { state: "completed", at: new Date() };
  const granted = await complete(tx, token, JSON.stringify(step), JSON.stringify(document), readers);
  if (granted.length === 0) return false;
  await publish(tx, topics.documentCaptured, tenantId, documentId, {
    documentId,
    register,
    token,
    sha256: sealed.sha256,
    capturedAt: capturedAt.getTime(),
  });
  return true;
}

/** Of two new versions of one document, the second fails. */
async function supersede(tx: Tx, topics: Topics, capture: Capture, id: string): Promise<boolean> {
  const { tenantId, token, documentId, capturerId, replacedRegister } = capture;
  if ((await lockOperation(tx, token)) !== "processing") return false;
  const { count } = await tx.document.updateMany({
    where: { id, status: "active" },
    data: { status: "replaced", replacedById: documentId, version: { increment: 1 } },
  });
  const detail = `Document ${replacedRegister} was replaced or annulled while this capture was under way.`;
  if (count === 0) {
    await failOperation(tx, topics, capture, { code: "invalid_state", detail });
    return false;
  }
  await announceChange(tx, topics, { tenantId, id });
  await audit(tx, { tenantId, userId: capturerId }, "document.replace", id, { by: documentId });
  return true;
}
