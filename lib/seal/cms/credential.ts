import { createPrivateKey, sign, X509Certificate } from "node:crypto";
import { promisify } from "node:util";
import forge from "node-forge";
import { maySign, namesOf } from "./certificate.js";

/** A key's certificates, and the one function that uses the key. To sign in an HSM, give another function. */
export interface Credential {
  /** DER: the key's own certificate, then its issuers. */
  certificates: [Uint8Array, ...Uint8Array[]];
  /** Signs the SHA-256 of `data`: with PKCS#1 v1.5 for an RSA key, and as a DER sequence for ECDSA. */
  sign(data: Uint8Array): Promise<Uint8Array>;
}

const MIN_RSA_BITS = 2_048;

/** A certificate that cannot sign. The message says why. */
export class CredentialError extends Error {}

export const derOf = (node: forge.asn1.Asn1): Buffer => Buffer.from(forge.asn1.toDer(node).getBytes(), "binary");

const parseDer = (der: Uint8Array): forge.asn1.Asn1 => forge.asn1.fromDer(Buffer.from(der).toString("binary"));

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

  if ((privateKey.asymmetricKeyDetails?.modulusLength ?? Infinity) < MIN_RSA_BITS) {
    throw new CredentialError(`Its RSA key has under ${MIN_RSA_BITS} bits, which validators refuse. Get a new one.`);
  }
  if (!maySign(own))
    throw new CredentialError("Its certificate's key usage does not allow signing. Get one that does.");
  checkInForce(own, now);
  return {
    certificates: [own.raw, ...certificates.filter((other) => other !== own).map((other) => other.raw)],
    sign: (data) => promisify(sign)("sha256", data, privateKey),
  };
}

/** Validators refuse a signature that was made outside its certificate's period. */
export function checkInForce({ validFrom, validTo }: X509Certificate, time: Date): void {
  if (time > new Date(validTo)) throw new CredentialError(`The certificate expired on ${validTo}. Renew it.`);
  if (time < new Date(validFrom)) throw new CredentialError(`The certificate is not valid until ${validFrom}.`);
}

export const holderOf = ({ certificates }: Credential): string => namesOf(new X509Certificate(certificates[0])).holder;

export const expiryOf = ({ certificates }: Credential): Date => new Date(new X509Certificate(certificates[0]).validTo);

function openBags(file: Uint8Array, password: string): forge.pkcs12.Bag[] {
  try {
    return decrypt(parseDer(file), password).safeContents.flatMap((contents) => contents.safeBags);
  } catch (cause) {
    const reason = /password/i.test(String(cause)) ? "The password is wrong." : "It cannot be read as a PKCS#12 file.";
    throw new CredentialError(reason, { cause });
  }
}

/**
 * A password is UTF-16 to a file's checksum and to its older ciphers, and UTF-8 to AES. node-forge encodes it only
 * for the former, so with an accent in it AES fails, though the checksum has passed.
 */
function decrypt(pfx: forge.asn1.Asn1, password: string): forge.pkcs12.Pkcs12Pfx {
  try {
    return forge.pkcs12.pkcs12FromAsn1(pfx, password);
  } catch (error) {
    const encoded = forge.util.encodeUtf8(password);
    if (encoded === password || /MAC/.test(String(error))) throw error;
    return forge.pkcs12.pkcs12FromAsn1({ ...pfx, value: pfx.value.slice(0, 2) }, encoded);
  }
}
