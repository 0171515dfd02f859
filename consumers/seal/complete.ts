import type { Tx } from "../../adapters/database.js";
import { publish, type Topics } from "../../adapters/topics.js";
import { legalValueOf } from "../../domain/legal-value.js";
import type { Sealed } from "../../lib/seal/index.js";
import { namedQuery } from "../../records/sql.js";
import type { Capture } from "./begin.js";

const complete = namedQuery(new URL("./complete.sql", import.meta.url));

/** The operation, the document, its grants and its event: all or none. */
export async function completeCapture(
  tx: Tx,
  topics: Topics,
  capture: Capture,
  sealed: Sealed,
  capturedAt: Date,
): Promise<void> {
  const { tenantId, token, documentId, register, capturerId, input } = capture;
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
    captured_at: capturedAt,
    capturer_id: capturerId,
    role_id: input.role?.id,
    unit_id: input.role?.unitId,
    agency_id: input.role?.agencyId,
    signers: input.signers.map((signer) => ({ ...signer, answer: "sign", at: capture.requestedAt })),
    access_level: input.access.level,
    legal_basis_id: input.access.legalBasis,
    access_years: input.access.years,
    legal_value: legalValueOf(input.kind, input.signers),
    status: "active",
    version: 1,
    external_id: capture.externalId,
    produced_at: input.producedAt,
    attributes: input.attributes,
    scan: input.scan,
  };
  const readers = [...new Set([capturerId, ...input.signers.map((signer) => signer.user)])];
  const step = { state: "completed", at: new Date() };
  const granted = await complete(tx, token, JSON.stringify(step), JSON.stringify(document), readers);
  if (granted.length === 0) return;
  await publish(tx, topics.documentCaptured, tenantId, documentId, {
    documentId,
    register,
    token,
    sha256: sealed.sha256,
    capturedAt: capturedAt.getTime(),
  });
}
