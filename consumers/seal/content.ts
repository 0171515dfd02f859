import { legalValueOf } from "../../domain/legal-value.js";
import { checkUrl } from "../../domain/register.js";
import type { EmbeddedSignature, SealContent } from "../../lib/seal/index.js";
import { sealContent, type SealFacts } from "../../render/seal-content.js";
import type { Capture } from "./begin.js";

export function contentOf(
  capture: Capture,
  facts: Pick<SealFacts, "time" | "certificate">,
  embedded: EmbeddedSignature[],
  publicUrl: string,
): SealContent {
  const { tenantId, register, issuer, originalSha256, input, people, signers } = capture;
  const { name, kind, producedAt, access, scan } = input;
  const [capturer, ...asked] = people;
  const legalValue = legalValueOf(kind, signers, embedded);
  return sealContent(
    { ...facts, audience: capture, issuer, register, name, legalValue, originalSha256, embedded },
    {
      documentClass: { code: input.classId, name: capture.className },
      kind,
      producedAt,
      scan,
      replaces: capture.replacedRegister ?? undefined,
      capturer,
      signers: asked.map((person, index) => ({
        ...person,
        signed: signers[index]?.answer === "sign",
        at: new Date(signers[index]?.at ?? NaN),
      })),
      access: { ...access, legalBasis: capture.legalBasisName ?? undefined },
      checkUrl: checkUrl(publicUrl, tenantId, register),
    },
  );
}
