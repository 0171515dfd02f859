import type { Tx } from "../../adapters/database.js";
import { publish, type Topics } from "../../adapters/topics.js";
import { legalValueOf } from "../../domain/legal-value.js";
import type { Sealed } from "../../lib/seal/index.js";
import { advance } from "../../records/operations/advance.js";
import type { Capture } from "./begin.js";

/** The operation, the document, its grants and its event: all or none. */
export async function completeCapture(
  tx: Tx,
  topics: Topics,
  capture: Capture,
  sealed: Sealed,
  capturedAt: Date,
): Promise<void> {
  const { tenantId, token, documentId, register, capturerId, input } = capture;
  if (!(await advance(tx, token, "completed", { result: { documentId, register } }))) return;

  await tx.document.createMany({
    data: {
      tenantId,
      id: documentId,
      register,
      name: input.name,
      classId: input.classId,
      kind: input.kind,
      pages: sealed.pages,
      bytes: sealed.bytes.length,
      sha256: sealed.sha256,
      originalSha256: capture.originalSha256,
      capturedAt,
      capturerId,
      roleId: input.role?.id,
      unitId: input.role?.unitId,
      agencyId: input.role?.agencyId,
      signers: input.signers.map((signer) => ({ ...signer, answer: "sign", at: capture.requestedAt.toISOString() })),
      accessLevel: input.access.level,
      legalBasisId: input.access.legalBasis,
      accessYears: input.access.years,
      legalValue: legalValueOf(input.kind, input.signers),
      externalId: capture.externalId,
      producedAt: input.producedAt && new Date(input.producedAt),
      attributes: input.attributes,
      scan: input.scan,
    },
  });
  const readers = new Set([capturerId, ...input.signers.map((signer) => signer.user)]);
  await tx.grant.createMany({
    data: [...readers].map((userId) => ({ tenantId, documentId, userId, source: "capture" })),
  });
  await publish(tx, topics.documentCaptured, tenantId, documentId, {
    documentId,
    register,
    token,
    sha256: sealed.sha256,
    capturedAt: capturedAt.getTime(),
  });
}
