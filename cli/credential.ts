import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Settings } from "../adapters/settings.js";
import type { Signing } from "../consumers/seal/seal.js";
import { SLUG } from "../domain/text.js";
import {
  createDevelopmentPkcs12,
  createSigner,
  CredentialError,
  expiryOf,
  holderOf,
  ICP_BRASIL_POLICY,
  isDevelopment,
  readPkcs12,
} from "../lib/seal/index.js";
import { Failure } from "./failure.js";
import { currentHome } from "./stack/home.js";

type Loaded = Signing & { expiry: Date };

/** Stands for every tenant that has no certificate of its own. */
export const ANY_TENANT = "";

/** The PKCS#12 file given, or else this home's development certificate, which is made on first use. */
export function loadSigning(settings: Settings, p12 = settings.LACRE_SIGNING_P12): Loaded {
  const password = { text: p12 ? settings.LACRE_SIGNING_P12_PASSWORD : "", place: "LACRE_SIGNING_P12_PASSWORD" };
  return load(p12 ?? developmentFile(), password, settings);
}

/** By tenant. Where tenants have their own, none falls back on the development certificate. */
export function loadSignings(settings: Settings): Map<string, Loaded> {
  const { LACRE_SIGNING_DIR: folder, LACRE_SIGNING_P12: shared } = settings;
  const signings = new Map(shared || !folder ? [[ANY_TENANT, loadSigning(settings)]] : []);
  if (!folder) return signings;
  for (const name of readdirSync(folder)) {
    const [, stem] = /^([^.].*)\.(?:p12|pfx)$/i.exec(name) ?? [];
    if (!stem) continue;
    const [tenant, place] = [stem.toLowerCase(), join(folder, `${stem}.password`)];
    if (!SLUG.test(tenant)) throw new Failure(`${join(folder, name)} must be named after a tenant's slug.`);
    if (signings.has(tenant)) throw new Failure(`${folder} has two certificates for ${tenant}. Keep one.`);
    const text = existsSync(place) ? new TextDecoder().decode(readFileSync(place)).replace(/[\r\n]+$/, "") : "";
    signings.set(tenant, load(join(folder, name), { text, place }, settings));
  }
  if (signings.size === 0) throw new Failure(`There is no .p12 or .pfx file in ${folder}.`);
  return signings;
}

function load(file: string, password: { text: string; place: string }, settings: Settings): Loaded {
  try {
    const credential = readPkcs12(readFileSync(file), password.text);
    const development = isDevelopment(credential);
    const policy = settings.LACRE_SIGNING_POLICY && ICP_BRASIL_POLICY;
    if (policy && development)
      throw new CredentialError("It is a development certificate, and LACRE_SIGNING_POLICY needs one from ICP-Brasil.");
    return {
      signer: createSigner(credential, { timestampUrl: settings.LACRE_TIMESTAMP_URL, policy }),
      certificate: { holder: holderOf(credential), development },
      expiry: expiryOf(credential),
    };
  } catch (error) {
    if (!(error instanceof CredentialError)) throw error;
    const hint = /password/.test(error.message) ? ` Put it in ${password.place}.` : "";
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
