import type { X509Certificate } from "node:crypto";
import { extensionOf, maySign } from "./certificate.js";
import { INTEGER, partsOf } from "./der.js";
import { OIDS } from "./oids.js";

const inForce = ({ validFrom, validTo }: X509Certificate, time: Date): boolean =>
  new Date(validFrom) <= time && time <= new Date(validTo);

/** Whether a signing certificate is a root, or leads to one through `others`, all in force at `time`. */
export function isTrusted(
  certificate: X509Certificate,
  others: X509Certificate[],
  roots: X509Certificate[],
  time: Date,
): boolean {
  if (roots.length === 0 || !maySign(certificate) || !inForce(certificate, time)) return false;
  const candidates = [...roots, ...others].filter((each) => each.ca && inForce(each, time));
  /** Each with the number of authorities between it and the signer. */
  const reached = new Map([[certificate, -1]]);
  for (const [subject, between] of reached) {
    if (roots.some((root) => root.raw.equals(subject.raw))) return true;
    for (const issuer of candidates) {
      if (reached.has(issuer) || !subject.checkIssued(issuer) || !subject.verify(issuer.publicKey)) continue;
      if (mayIssue(issuer, between + 1)) reached.set(issuer, between + 1);
    }
  }
  return false;
}

/** Name constraints are not evaluated, so an authority that has them vouches for nobody. */
function mayIssue(authority: X509Certificate, between: number): boolean {
  const limit = partsOf(extensionOf(authority, OIDS.basicConstraints)).find(({ tag }) => tag === INTEGER);
  return (
    between <= (limit?.body.length === 1 ? limit.body.readInt8() : Infinity) &&
    !extensionOf(authority, OIDS.nameConstraints)
  );
}
