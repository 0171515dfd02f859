import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { readCertificates } from "../lib/seal/index.js";
import { Failure } from "./failure.js";

/** The certificates in some files, or in the files of some folders. */
export function loadRoots(...paths: (string | undefined)[]): Uint8Array[] {
  return paths
    .filter((path) => path !== undefined)
    .flatMap(filesAt)
    .flatMap((file) => {
      const bytes = readFileSync(file);
      try {
        return readCertificates(bytes);
      } catch {
        throw new Failure(`${file} is not a certificate. Give one in PEM or DER.`);
      }
    });
}

function filesAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => /^[^.].*\.(pem|crt|cer|der)$/i.test(name));
  if (names.length === 0) throw new Failure(`There is no .pem, .crt, .cer or .der file in ${path}.`);
  return names.map((name) => join(path, name));
}
