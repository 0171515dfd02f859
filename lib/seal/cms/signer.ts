import { X509Certificate } from "node:crypto";
import { fieldsOf } from "./certificate.js";
import { checkInForce, type Credential } from "./credential.js";
import { CONTEXT_0, CONTEXT_1, CONTEXT_4, INTEGER, NULL, OCTETS, oid, sequence, setOf, tagged } from "./der.js";
import { OIDS } from "./oids.js";
import { type Policy, policyIdentifier } from "./policy.js";
import { digestOf } from "./signed-data.js";
import { MAX_TOKEN_BYTES, requestTimestamp } from "./timestamp.js";

/** Makes the detached CMS signature that a PDF embeds. */
export interface Signer {
  /** The most bytes that `sign` returns, which the PDF must reserve beforehand. */
  maxBytes: number;
  /** Those that it embeds. CMS signs only the signer's own, so the PDF holds the hash of all. */
  certificates: Uint8Array[];
  sign(sha256: Uint8Array): Promise<Uint8Array>;
}

export interface SignerOptions {
  /** An RFC 3161 server, which raises the signature from B-B to B-T. */
  timestampUrl?: string;
  policy?: Policy;
}

const VERSION_1 = tagged(INTEGER, Buffer.of(1));
const SHA256 = sequence(oid(OIDS.sha256));
const DATA = oid(OIDS.data);

/** Room for the attributes and for a signature by an RSA key of up to 8,192 bits. */
const ENVELOPE_BYTES = 1_536;

const attribute = (type: string, value: Uint8Array): Buffer => sequence(oid(type), setOf([value]));

/** Signs as PAdES baseline asks: the certificate is bound by its hash, and the time is the PDF's, not an attribute. */
export function createSigner(credential: Credential, { timestampUrl, policy }: SignerOptions = {}): Signer {
  const own = new X509Certificate(credential.certificates[0]);
  const algorithm =
    own.publicKey.asymmetricKeyType === "ec"
      ? sequence(oid(OIDS.ecdsaWithSha256))
      : sequence(oid(OIDS.rsaWithSha256), tagged(NULL));
  const { issuer, serial } = fieldsOf(own.raw);
  const certificateId = sequence(
    tagged(OCTETS, digestOf("sha256", [own.raw])),
    sequence(sequence(tagged(CONTEXT_4, issuer)), serial),
  );
  const fixedAttributes = [
    attribute(OIDS.contentType, DATA),
    attribute(OIDS.signingCertificateV2, sequence(sequence(certificateId))),
    ...(policy ? [attribute(OIDS.policy, policyIdentifier(policy))] : []),
  ];
  const chain = setOf(credential.certificates, CONTEXT_0);

  return {
    certificates: credential.certificates,
    maxBytes:
      Buffer.concat([chain, issuer, ...fixedAttributes]).length + ENVELOPE_BYTES + (timestampUrl ? MAX_TOKEN_BYTES : 0),
    async sign(sha256) {
      checkInForce(own, new Date());
      const attributes = [...fixedAttributes, attribute(OIDS.messageDigest, tagged(OCTETS, sha256))];
      const signature = await credential.sign(setOf(attributes));
      const token = timestampUrl && (await requestTimestamp(timestampUrl, signature));
      const signerInfo = sequence(
        VERSION_1,
        sequence(issuer, serial),
        SHA256,
        setOf(attributes, CONTEXT_0),
        algorithm,
        tagged(OCTETS, signature),
        ...(token ? [tagged(CONTEXT_1, attribute(OIDS.timestampToken, token))] : []),
      );
      const signedData = sequence(VERSION_1, setOf([SHA256]), sequence(DATA), chain, setOf([signerInfo]));
      return sequence(oid(OIDS.signedData), tagged(CONTEXT_0, signedData));
    },
  };
}
