// One signature by itself, on the bytes that it says it covers.
import type { X509Certificate } from "node:crypto";
import { type PDFDict, PDFName, PDFNumber } from "pdf-lib";
import { namesOf } from "../cms/certificate.js";
import { readElement, timeOf } from "../cms/der.js";
import { OIDS } from "../cms/oids.js";
import { digestOf, digestOfAll, readSignedData, type SignedData, UnknownAlgorithm } from "../cms/signed-data.js";
import { readTimestamp, type Timestamp } from "../cms/timestamp.js";
import { isTrusted } from "../cms/trust.js";
import { arrayAt, isString } from "../objects.js";
import { isTimestamp } from "./changes.js";
import { isLacres } from "./permissions.js";

export interface Checked {
  /** The certificate's holder and its issuer. Null if the signature cannot be read. */
  signer: string | null;
  issuer: string | null;
  /** In ISO 8601: a timestamp's if there is one, else the signer's own claim. */
  signedAt: string | null;
  /** Who vouches for the time, if anybody. */
  timestamp: { authority: string; trusted: boolean } | null;
  /** Its certificate leads to one of the roots given. Revocation is not checked. */
  trusted: boolean;
  /** It covers this many bytes from the file's start. Null if its range is not one that can be relied on. */
  coveredBytes: number | null;
  problem: "bytes_changed" | "unreadable" | "unsupported" | null;
}

const UNREADABLE: Checked = {
  signer: null,
  issuer: null,
  signedAt: null,
  timestamp: null,
  trusted: false,
  coveredBytes: null,
  problem: "unreadable",
};

export function checkSignature(file: Buffer, signature: PDFDict, roots: X509Certificate[]): Checked {
  const contents = signature.lookup(PDFName.of("Contents"));
  if (!isString(contents)) return UNREADABLE;
  const cms = Buffer.from(contents.asBytes());
  const range = rangeOf(file, signature, cms);
  const coveredBytes = range?.end ?? null;
  try {
    const data = readSignedData(cms);
    const timestamp = isTimestamp(signature) ? readTimestamp(data) : timestampOn(data);
    const authorityTrusted = !!timestamp && isAuthority(timestamp, roots);
    const claimed = claimedTime(signature, data);
    const time = timestamp?.time ?? claimed;
    const { holder, issuer } = namesOf(data.signer);
    const intact =
      !!range &&
      covers(signature, data, range.parts) &&
      (!isLacres(signature) || isAsSealed(signature, cms, data, timestamp));
    return {
      signer: holder,
      issuer,
      signedAt: time?.toISOString() ?? null,
      timestamp: timestamp ? { authority: namesOf(timestamp.token.signer).holder, trusted: authorityTrusted } : null,
      trusted: isTimestamp(signature)
        ? authorityTrusted
        : isTrusted(data.signer, data.certificates, roots, time ?? new Date()),
      coveredBytes,
      problem: intact ? null : "bytes_changed",
    };
  } catch (error) {
    return { ...UNREADABLE, coveredBytes, problem: error instanceof UnknownAlgorithm ? "unsupported" : "unreadable" };
  }
}

/** The range must start at the file's start, and leave out this signature's own bytes and nothing else. */
function rangeOf(file: Buffer, signature: PDFDict, cms: Buffer): { parts: Buffer[]; end: number } | undefined {
  const numbers = (arrayAt(signature, "ByteRange")?.asArray() ?? []).map((each) =>
    each instanceof PDFNumber ? each.asNumber() : NaN,
  );
  const [start, gapStart = 0, gapEnd = 0, rest = 0] = numbers;
  const end = gapEnd + rest;
  const isRange = numbers.length === 4 && numbers.every((each) => Number.isInteger(each) && each >= 0);
  if (!isRange || start !== 0 || end > file.length || gapEnd - gapStart !== 2 * cms.length + 2) return undefined;
  const gap = file.toString("latin1", gapStart, gapEnd);
  if ((isLacres(signature) ? gap : gap.toLowerCase()) !== `<${cms.toString("hex")}>`) return undefined;
  return { parts: [file.subarray(0, gapStart), file.subarray(gapEnd, end)], end };
}

function covers(signature: PDFDict, data: SignedData, parts: Buffer[]): boolean {
  if (isTimestamp(signature)) return readTimestamp(data).stamps(parts);
  // The old adbe.pkcs7.sha1 signs a digest that it carries.
  return data.content ? data.content.equals(digestOf("sha1", parts)) && data.signs([data.content]) : data.signs(parts);
}

/** What CMS leaves unsigned is as Lacre wrote it: the envelope, the chain, the padding, and no more than a timestamp. */
function isAsSealed(signature: PDFDict, cms: Buffer, data: SignedData, timestamp: Timestamp | undefined): boolean {
  const chain = signature.lookup(PDFName.of("Lacre_Certificates"));
  return (
    data.version === 1 &&
    data.unsigned.size === (timestamp ? 1 : 0) &&
    isString(chain) &&
    Buffer.from(chain.asBytes()).toString("hex") === digestOfAll(data.certificates.map(({ raw }) => raw)) &&
    cms.subarray(readElement(cms).whole.length).every((byte) => byte === 0)
  );
}

/** A token that is broken proves no time, and takes nothing from the signature. */
function timestampOn({ unsigned, signature }: SignedData): Timestamp | undefined {
  const token = unsigned.get(OIDS.timestampToken);
  try {
    const timestamp = token && readTimestamp(readSignedData(token.whole));
    return timestamp?.stamps([signature]) ? timestamp : undefined;
  } catch {
    return undefined;
  }
}

const isAuthority = ({ token: { signer, certificates }, time }: Timestamp, roots: X509Certificate[]): boolean =>
  // Node's name for the extended key usage.
  (signer.keyUsage as string[] | undefined)?.includes(OIDS.timestamping) === true &&
  isTrusted(signer, certificates, roots, time);

function claimedTime(signature: PDFDict, { signed }: SignedData): Date | undefined {
  const [attribute, entry] = [signed.get(OIDS.signingTime), signature.lookup(PDFName.of("M"))];
  try {
    const time = attribute ? timeOf(attribute) : isString(entry) ? entry.decodeDate() : undefined;
    return time && time.getUTCFullYear() > 1900 && time.getUTCFullYear() < 3000 ? time : undefined;
  } catch {
    return undefined;
  }
}
