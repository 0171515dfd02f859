import { X509Certificate } from "node:crypto";
import {
  CONTEXT_0,
  CONTEXT_3,
  type Element,
  INTEGER,
  must,
  octetsOf,
  oidOf,
  optional,
  partsOf,
  readElement,
  SEQUENCE,
} from "./der.js";
import { OIDS } from "./oids.js";

/** What Node's `X509Certificate` does not give as it was written. */
export interface CertificateFields {
  serial: Buffer;
  issuer: Buffer;
  extensions: Map<string, Element>;
}

/** digitalSignature and nonRepudiation. */
const SIGNING_USAGES = 0b1100_0000;
const MAX_NAME = 500;

const MAX_REMEMBERED = 64;
const remembered = new Map<string, X509Certificate>();
const names = new WeakMap<X509Certificate, { holder: string; issuer: string }>();

/** Parsing one costs more than checking a signature with it, and every seal has the same few. */
export function certificateOf(der: Buffer): X509Certificate {
  const key = der.toString("latin1");
  const certificate = remembered.get(key) ?? new X509Certificate(der);
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(key, certificate);
  return certificate;
}

export function fieldsOf(certificate: Buffer): CertificateFields {
  const fields = partsOf(partsOf(readElement(certificate))[0]);
  optional(fields, CONTEXT_0);
  const listed = fields.find(({ tag }) => tag === CONTEXT_3);
  const extensions = (listed ? partsOf(partsOf(listed, CONTEXT_3)[0]) : []).map((extension) => partsOf(extension));
  return {
    serial: must(fields[0], INTEGER).whole,
    issuer: must(fields[2], SEQUENCE).whole,
    extensions: new Map(extensions.map((parts) => [oidOf(parts[0]), parts.at(-1) as Element])),
  };
}

export function extensionOf({ raw }: X509Certificate, id: string): Element | undefined {
  const value = fieldsOf(raw).extensions.get(id);
  return value && readElement(octetsOf(value));
}

export function maySign(certificate: X509Certificate): boolean {
  const usage = extensionOf(certificate, OIDS.keyUsage);
  return !usage || ((usage.body[1] ?? 0) & SIGNING_USAGES) !== 0;
}

/** The common names of its holder and its issuer, or the whole names where there are none. */
export function namesOf(certificate: X509Certificate): { holder: string; issuer: string } {
  const known = names.get(certificate);
  if (known) return known;
  const { subject, issuer } = certificate.toLegacyObject();
  const line = (name: string | string[] = ""): string =>
    Array.from(
      [name]
        .flat()
        .join(", ")
        .replace(/[\p{Cc}\p{Cs}]+/gu, " "),
    )
      .slice(0, MAX_NAME)
      .join("");
  const found = { holder: line(subject?.CN ?? certificate.subject), issuer: line(issuer?.CN ?? certificate.issuer) };
  names.set(certificate, found);
  return found;
}

/** The certificates of a PEM bundle, or the one of a DER file, as DER. Throws if there is none. */
export function readCertificates(file: Uint8Array): Uint8Array[] {
  const blocks = Buffer.from(file)
    .toString("latin1")
    .match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  return (blocks ?? [file]).map((each) => new X509Certificate(each).raw);
}
