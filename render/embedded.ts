import type { EmbeddedSignature, Sheet, SheetRow } from "../lib/seal/index.js";
import { type Audience, formatTime, words } from "./words.js";

/** What a reader of the stamped copy must know first, of an original that had signatures. */
export function embeddedNotices(embedded: EmbeddedSignature[], { locale }: Audience): string[] {
  const say = words[locale].embedded;
  if (embedded.length === 0) return [];
  return [...(embedded.every(({ intact }) => intact) ? [] : [say.brokenNotice]), say.printNotice];
}

export function embeddedSections(embedded: EmbeddedSignature[], audience: Audience): Sheet["sections"] {
  const rows = embedded.map((signature) => rowOf(signature, audience));
  return rows.length > 0 ? [{ heading: words[audience.locale].embedded.heading, rows }] : [];
}

function rowOf(
  { kind, signer, issuer, signedAt, timestamp, trusted, problem }: EmbeddedSignature,
  audience: Audience,
): SheetRow {
  const say = words[audience.locale].embedded;
  // The name in a broken signature is nobody's word, so it is never given as the signer's.
  if (problem)
    return { label: say.invalid, value: say.problems[problem], notes: signer ? [say.citedCertificate(signer)] : [] };
  const time = signedAt && formatTime(new Date(signedAt), audience);
  return {
    label: say.kinds[kind],
    value: signer ?? "",
    notes: [
      say.issuedBy(issuer ?? ""),
      trusted ? say.trusted : say.untrusted,
      ...(time ? [timestamp ? say.stampedAt(time, timestamp.authority) : say.claimedAt(time)] : []),
    ],
  };
}
