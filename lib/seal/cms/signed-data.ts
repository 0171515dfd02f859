// Checks a CMS signature (RFC 5652). Much of the envelope is outside what is signed, so every field of it is checked.
import { constants, createHash, createVerify, type X509Certificate } from "node:crypto";
import { certificateOf, extensionOf, fieldsOf } from "./certificate.js";
import {
  CONTEXT_0,
  CONTEXT_1,
  type Element,
  INTEGER,
  MalformedDer,
  must,
  NULL,
  octetsOf,
  oidOf,
  optional,
  partsOf,
  readElement,
  SEQUENCE,
  sequence,
  SET,
  tagged,
} from "./der.js";
import { HASHES, OIDS, SIGNATURES } from "./oids.js";

const MAX_CERTIFICATES = 100;
const BY_KEY_IDENTIFIER = 0x80;

export class UnknownAlgorithm extends Error {}

type Attributes = Map<string, Element | undefined>;

export interface SignedData {
  version: number;
  signer: X509Certificate;
  certificates: X509Certificate[];
  contentType: string;
  /** Absent if the signature is detached. */
  content: Buffer | undefined;
  signature: Buffer;
  signed: Attributes;
  unsigned: Attributes;
  /** Whether the signer's key signed these bytes. */
  signs(parts: Uint8Array[]): boolean;
}

export const digestOf = (hash: string, parts: Uint8Array[]): Buffer =>
  parts.reduce((digest, part) => digest.update(part), createHash(hash)).digest();

/** One hash for some certificates, in whatever order. */
export const digestOfAll = (certificates: Uint8Array[]): string =>
  digestOf(
    "sha256",
    certificates.toSorted((a, b) => Buffer.compare(a, b)),
  ).toString("hex");

export function hashOf(identifier: Element | undefined): string {
  const hash = HASHES[algorithmOf(identifier)];
  if (!hash) throw new UnknownAlgorithm();
  return hash;
}

function algorithmOf(identifier: Element | undefined): string {
  const [id, parameters] = partsOf(identifier);
  const algorithm = oidOf(id);
  if (parameters && algorithm !== OIDS.rsaPss) must(parameters, NULL);
  return algorithm;
}

function demand(condition: unknown): asserts condition {
  if (!condition) throw new MalformedDer();
}

const versionOf = (element: Element | undefined): number | undefined => must(element, INTEGER).body[0];

const attributesOf = (element: Element | undefined): Attributes =>
  new Map(
    (element ? partsOf(element, element.tag) : [])
      .map((attribute) => partsOf(attribute))
      .map(([type, values]) => [oidOf(type), partsOf(values, SET)[0]]),
  );

/** Throws if it is malformed. What follows it in `bytes` is ignored. */
export function readSignedData(bytes: Buffer): SignedData {
  const [type, wrapped, surplus] = partsOf(readElement(bytes));
  demand(oidOf(type) === OIDS.signedData && !surplus);
  const [version, hashes, encapsulated, ...rest] = partsOf(partsOf(wrapped, CONTEXT_0)[0]);
  const [contentTypeId, content] = partsOf(encapsulated);
  const listed = partsOf(optional(rest, CONTEXT_0), CONTEXT_0).filter(({ tag }) => tag === SEQUENCE);
  optional(rest, CONTEXT_1);
  const signers = partsOf(rest[0], SET);
  demand([1, 3, 4, 5].includes(versionOf(version) ?? 0) && signers.length === 1 && listed.length <= MAX_CERTIFICATES);

  const [signerVersion, id, hashId, ...fields] = partsOf(signers[0]);
  const attributes = optional(fields, CONTEXT_0);
  const [algorithmId, value, extra] = fields;
  const [hash, algorithm, signature] = [hashOf(hashId), algorithmOf(algorithmId), octetsOf(value)];
  if (SIGNATURES[algorithm] === undefined) throw new UnknownAlgorithm();
  demand(partsOf(hashes, SET).some((each) => HASHES[algorithmOf(each)] === hash));
  demand(versionOf(signerVersion) === (id?.tag === BY_KEY_IDENTIFIER ? 3 : 1));

  const certificates = listed.map(({ whole }) => certificateOf(whole));
  const signer = certificates.find((certificate) => id && isIdentifiedBy(certificate, id));
  demand(signer);
  const [contentType, signed] = [oidOf(contentTypeId), attributesOf(attributes)];
  demand(attributes ? oidOf(signed.get(OIDS.contentType)) === contentType : contentType === OIDS.data);
  demand(isBound(signer, signed));

  return {
    version: versionOf(version) ?? 0,
    signer,
    certificates,
    contentType,
    content: content && octetsOf(partsOf(content, CONTEXT_0)[0]),
    signature,
    signed,
    unsigned: attributesOf(extra && must(extra, CONTEXT_1)),
    signs(parts) {
      if (attributes && !octetsOf(signed.get(OIDS.messageDigest)).equals(digestOf(hash, parts))) return false;
      const verifier = createVerify(SIGNATURES[algorithm] ?? hash);
      for (const part of attributes ? [tagged(SET, attributes.body)] : parts) verifier.update(part);
      const padding = algorithm === OIDS.rsaPss ? constants.RSA_PKCS1_PSS_PADDING : undefined;
      return verifier.verify({ key: signer.publicKey, padding }, signature);
    },
  };
}

function isIdentifiedBy(certificate: X509Certificate, id: Element): boolean {
  if (id.tag === BY_KEY_IDENTIFIER) return extensionOf(certificate, OIDS.keyIdentifier)?.body.equals(id.body) ?? false;
  const { issuer, serial } = fieldsOf(certificate.raw);
  return sequence(issuer, serial).equals(id.whole);
}

/** Where the signer named its certificate by a hash, no other with the same key can stand in. */
function isBound(certificate: X509Certificate, signed: Attributes): boolean {
  const [older, newer] = [signed.get(OIDS.signingCertificate), signed.get(OIDS.signingCertificateV2)];
  if (!older && !newer) return true;
  const fields = partsOf(partsOf(partsOf(newer ?? older)[0])[0]);
  const named = optional(fields, SEQUENCE);
  const hash = named ? hashOf(named) : newer ? "sha256" : "sha1";
  return octetsOf(fields[0]).equals(digestOf(hash, [certificate.raw]));
}
