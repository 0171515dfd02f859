import { legalValueOf } from "../../domain/legal-value.js";
import type { SealContent } from "../../lib/seal/index.js";
import { sealContent, type SealFacts } from "../../render/seal-content.js";
import type { Capture } from "./begin.js";

export function contentOf(
  capture: Capture,
  time: Date,
  certificate: SealFacts["certificate"],
  publicUrl: string,
): SealContent {
  const { tenantId, register, issuer, originalSha256, input, people } = capture;
  const { name, kind, producedAt, access } = input;
  const [capturer, ...signers] = people;
  const legalValue = legalValueOf(kind, input.signers);
  return sealContent(
    { audience: capture, issuer, register, name, legalValue, time, originalSha256, certificate },
    {
      documentClass: { code: input.classId, name: capture.className },
      kind,
      producedAt,
      capturer,
      signers: signers.map((signer) => ({ ...signer, at: capture.requestedAt })),
      access: { ...access, legalBasis: capture.legalBasisName ?? undefined },
      checkUrl: `${publicUrl.replace(/\/+$/, "")}/check/${tenantId}/${register}`,
    },
  );
}
