import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  createDevelopmentPkcs12,
  type Credential,
  CredentialError,
  holderOf,
  isDevelopment,
  readPkcs12,
} from "../lib/seal/index.js";
import type { SealFacts } from "../render/seal-content.js";
import { Failure } from "./failure.js";
import { currentHome } from "./stack/home.js";

export interface Signing {
  credential: Credential;
  certificate: SealFacts["certificate"];
}

/** The PKCS#12 file given, or else this home's development certificate, which is made on first use. */
export function loadSigning(p12: string | undefined, password: string): Signing {
  const file = p12 ?? developmentFile();
  try {
    const credential = readPkcs12(readFileSync(file), p12 ? password : "");
    return { credential, certificate: { holder: holderOf(credential), development: isDevelopment(credential) } };
  } catch (error) {
    if (!(error instanceof CredentialError)) throw error;
    const hint = /password/.test(error.message) ? " Put it in LACRE_SIGNING_P12_PASSWORD." : "";
    throw new Failure(`Cannot sign with ${file}. ${error.message}${hint}`);
  }
}

function developmentFile(): string {
  const file = join(currentHome(), "development.p12");
  if (existsSync(file)) return file;
  mkdirSync(dirname(file), { recursive: true });
  // A link appears whole or not at all, and of two processes that race, both use the first's.
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, createDevelopmentPkcs12(), { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
  return file;
}
