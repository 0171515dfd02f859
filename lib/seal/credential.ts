import { createPrivateKey, X509Certificate } from "node:crypto";
import forge from "node-forge";

/** A signing key with its certificates. It is plain data, so that it can be handed to a worker thread. */
export interface Credential {
  /** PKCS#8, DER. */
  key: Uint8Array;
  /** DER: the key's own certificate, then its issuers. */
  certificates: [Uint8Array, ...Uint8Array[]];
}

/** A PKCS#12 file that cannot sign. The message says why. */
export class CredentialError extends Error {}

export const derOf = (node: forge.asn1.Asn1): Buffer => Buffer.from(forge.asn1.toDer(node).getBytes(), "binary");

export const parseDer = (der: Uint8Array): forge.asn1.Asn1 => forge.asn1.fromDer(Buffer.from(der).toString("binary"));

/** Reads a .p12 or .pfx file, and checks that its certificate is valid at `now`. */
export function readPkcs12(file: Uint8Array, password: string, now: Date = new Date()): Credential {
  const bags = openBags(file, password);
  // node-forge decodes RSA keys and certificates, and leaves any other kind as it found it.
  const keys = bags
    .filter((bag) => bag.type === forge.pki.oids.pkcs8ShroudedKeyBag || bag.type === forge.pki.oids.keyBag)
    .map((bag) => derOf(bag.key ? forge.pki.wrapRsaPrivateKey(forge.pki.privateKeyToAsn1(bag.key)) : bag.asn1));
  const certificates = bags
    .filter((bag) => bag.type === forge.pki.oids.certBag)
    .map((bag) => new X509Certificate(derOf(bag.cert ? forge.pki.certificateToAsn1(bag.cert) : bag.asn1)));

  const [key] = keys;
  if (!key) throw new CredentialError("It holds no private key. Export the certificate again, with its key.");
  const privateKey = createPrivateKey({ key, format: "der", type: "pkcs8" });
  if (privateKey.asymmetricKeyType !== "rsa" && privateKey.asymmetricKeyType !== "ec") {
    throw new CredentialError(`Its key is ${privateKey.asymmetricKeyType ?? "unknown"}. Use an RSA or ECDSA key.`);
  }
  const own = certificates.find((certificate) => certificate.checkPrivateKey(privateKey));
  if (!own) throw new CredentialError("None of its certificates belongs to its private key.");

  const credential: Credential = {
    key,
    certificates: [own.raw, ...certificates.filter((other) => other !== own).map((other) => other.raw)],
  };
  validityCheck(credential)(now);
  return credential;
}

/** The check throws unless the certificate is in force at `time`: validators refuse a signature made outside that period. */
export function validityCheck({ certificates }: Credential): (time: Date) => void {
  const { validFrom, validTo } = new X509Certificate(certificates[0]);
  return (time) => {
    if (time > new Date(validTo)) throw new CredentialError(`The certificate expired on ${validTo}. Renew it.`);
    if (time < new Date(validFrom)) throw new CredentialError(`The certificate is not valid until ${validFrom}.`);
  };
}

/** The common name on the certificate, or its whole subject if it has none. */
export function holderOf({ certificates }: Credential): string {
  const certificate = new X509Certificate(certificates[0]);
  return [certificate.toLegacyObject().subject.CN ?? certificate.subject].flat().join(", ");
}

function openBags(file: Uint8Array, password: string): forge.pkcs12.Bag[] {
  try {
    return forge.pkcs12.pkcs12FromAsn1(parseDer(file), password).safeContents.flatMap((contents) => contents.safeBags);
  } catch (cause) {
    const reason = /password/i.test(String(cause)) ? "The password is wrong." : "It cannot be read as a PKCS#12 file.";
    throw new CredentialError(reason, { cause });
  }
}
