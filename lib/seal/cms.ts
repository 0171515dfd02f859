import { createHash, createPrivateKey, sign } from "node:crypto";
import forge from "node-forge";
import { type Credential, derOf, parseDer } from "./credential.js";

/** Makes the detached CMS signature that a PDF embeds. */
export interface Signer {
  /** The most bytes that `sign` returns, which the PDF must reserve beforehand. */
  maxBytes: number;
  sign(sha256: Uint8Array): Promise<Uint8Array>;
}

function tagged(tag: number, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  const length: number[] = [];
  for (let rest = body.length; rest > 0; rest >>= 8) length.unshift(rest & 0xff);
  const header = body.length < 0x80 ? [tag, body.length] : [tag, 0x80 | length.length, ...length];
  return Buffer.concat([Buffer.from(header), body]);
}

const sequence = (...parts: Uint8Array[]): Buffer => tagged(0x30, ...parts);
const inDerOrder = (parts: Uint8Array[]): Uint8Array[] => parts.toSorted((a, b) => Buffer.compare(a, b));
const set = (...parts: Uint8Array[]): Buffer => tagged(0x31, ...inDerOrder(parts));
const context0 = (...parts: Uint8Array[]): Buffer => tagged(0xa0, ...inDerOrder(parts));
const octets = (bytes: Uint8Array): Buffer => tagged(0x04, bytes);
const oid = (dotted: string): Buffer => tagged(0x06, Buffer.from(forge.asn1.oidToDer(dotted).getBytes(), "binary"));

const VERSION_1 = tagged(0x02, Buffer.of(1));
const DATA = oid("1.2.840.113549.1.7.1");
const SIGNED_DATA = oid("1.2.840.113549.1.7.2");
const CONTENT_TYPE = oid("1.2.840.113549.1.9.3");
const MESSAGE_DIGEST = oid("1.2.840.113549.1.9.4");
const SIGNING_CERTIFICATE_V2 = oid("1.2.840.113549.1.9.16.2.47");
const SHA256 = sequence(oid("2.16.840.1.101.3.4.2.1"));
const RSA_WITH_SHA256 = sequence(oid("1.2.840.113549.1.1.11"), tagged(0x05));
const ECDSA_WITH_SHA256 = sequence(oid("1.2.840.10045.4.3.2"));

/** Room for the attributes and for a signature by an RSA key of up to 8,192 bits. */
const ENVELOPE_BYTES = 1_536;

/** Signs as PAdES baseline B-B asks: the certificate is bound by its hash, and the time is the PDF's, not an attribute. */
export function createSigner({ key, certificates }: Credential): Signer {
  const privateKey = createPrivateKey({ key: Buffer.from(key), format: "der", type: "pkcs8" });
  const algorithm = privateKey.asymmetricKeyType === "ec" ? ECDSA_WITH_SHA256 : RSA_WITH_SHA256;
  const { issuer, serial } = issuerAndSerial(certificates[0]);
  const certificateId = sequence(
    octets(createHash("sha256").update(certificates[0]).digest()),
    sequence(sequence(tagged(0xa4, issuer)), serial),
  );
  const fixedAttributes = [
    sequence(CONTENT_TYPE, set(DATA)),
    sequence(SIGNING_CERTIFICATE_V2, set(sequence(sequence(certificateId)))),
  ];
  const chain = context0(...certificates);

  return {
    maxBytes: chain.length + 2 * issuer.length + ENVELOPE_BYTES,
    sign(sha256) {
      const attributes = [...fixedAttributes, sequence(MESSAGE_DIGEST, set(octets(sha256)))];
      const signerInfo = sequence(
        VERSION_1,
        sequence(issuer, serial),
        SHA256,
        context0(...attributes),
        algorithm,
        octets(sign("sha256", set(...attributes), privateKey)),
      );
      const signedData = sequence(VERSION_1, set(SHA256), sequence(DATA), chain, set(signerInfo));
      return Promise.resolve(sequence(SIGNED_DATA, context0(signedData)));
    },
  };
}

function issuerAndSerial(certificate: Uint8Array): { issuer: Buffer; serial: Buffer } {
  const [toBeSigned] = parseDer(certificate).value as forge.asn1.Asn1[];
  const fields = toBeSigned?.value as forge.asn1.Asn1[];
  const [serial, , issuer] = fields.filter((field) => field.tagClass === forge.asn1.Class.UNIVERSAL);
  if (!serial || !issuer) throw new Error("The certificate has no issuer or serial number.");
  return { issuer: derOf(issuer), serial: derOf(serial) };
}
