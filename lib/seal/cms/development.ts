import { generateKeyPairSync, randomBytes } from "node:crypto";
import forge from "node-forge";
import { type Credential, derOf, holderOf } from "./credential.js";

const HOLDER = "Lacre development certificate (no legal value)";
const DAY = 86_400_000;

/** A new self-signed certificate and its key, as a PKCS#12 file with an empty password. Its name says what it is. */
export function createDevelopmentPkcs12(now: Date = new Date()): Uint8Array {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const key = forge.pki.privateKeyFromPem(privateKey.export({ type: "pkcs1", format: "pem" }).toString());
  const name = [{ name: "commonName", value: HOLDER }];

  const certificate = forge.pki.createCertificate();
  certificate.publicKey = forge.pki.setRsaPublicKey(key.n, key.e);
  certificate.serialNumber = `01${randomBytes(15).toString("hex")}`;
  certificate.validity = {
    notBefore: new Date(now.getTime() - DAY),
    notAfter: new Date(now.getTime() + 3650 * DAY),
  };
  certificate.setSubject(name);
  certificate.setIssuer(name);
  certificate.setExtensions([
    { name: "keyUsage", critical: true, digitalSignature: true, nonRepudiation: true },
    { name: "subjectKeyIdentifier" },
  ]);
  certificate.sign(key, forge.md.sha256.create());
  return derOf(forge.pkcs12.toPkcs12Asn1(key, certificate, "", { algorithm: "3des" }));
}

export const isDevelopment = (credential: Credential): boolean => holderOf(credential) === HOLDER;
