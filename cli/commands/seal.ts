import { createHash, randomInt } from "node:crypto";
import { stat } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join, parse, resolve } from "node:path";
import pLimit from "p-limit";
import { legalValueOf } from "../../domain/legal-value.js";
import { drawRegister } from "../../domain/register.js";
import type { Locale } from "../../domain/tenant.js";
import { isTimeZone, localTime } from "../../domain/time.js";
import { type EmbeddedSignature, limits, type Refusal, SealPool, type Signer } from "../../lib/seal/index.js";
import { fileTooLarge } from "../../lib/seal/refusal.js";
import { sealContent, type SealFacts } from "../../render/seal-content.js";
import { loadSigning } from "../credential.js";
import { Failure } from "../failure.js";
import { type InputFile, listInputs, nameOf, readShared, writeWhole } from "../files.js";
import { type JsonOption, note, report } from "../output.js";
import { progressBar } from "../progress.js";
import { currentSettings } from "../settings.js";
import { loadRoots } from "../trust.js";

interface Options extends JsonOption {
  out: string;
  p12?: string;
  locale: Locale;
  timeZone?: string;
}

interface Job {
  pool: SealPool;
  signer: Signer;
  roots: Uint8Array[];
  /** The files that this run reads or writes. */
  taken: Set<string>;
  facts: Pick<SealFacts, "audience" | "certificate" | "issuer">;
}

interface SealResult {
  file: string;
  out: string | null;
  /** The stamped copy of a file that was signed. */
  print: string | null;
  signatures: EmbeddedSignature[];
  error: Refusal | null;
}

export async function seal(paths: string[], options: Options): Promise<void> {
  const { locale, timeZone = new Intl.DateTimeFormat().resolvedOptions().timeZone || "UTC" } = options;
  if (!isTimeZone(timeZone)) throw new Failure(`"${timeZone}" is not a time zone. Use one such as America/Sao_Paulo.`);
  const inputs = await listInputs(paths, options.out);
  const settings = currentSettings();
  const { signer, certificate } = loadSigning(settings, options.p12);
  const roots = loadRoots(settings.LACRE_TRUST_ROOTS);
  const taken = new Set(inputs.flatMap(({ path, out = path }) => [resolve(path), resolve(out)]));

  const pool = new SealPool({ threads: Math.min(inputs.length, availableParallelism()) });
  const job: Job = {
    pool,
    signer,
    roots,
    taken,
    facts: { audience: { locale, timeZone }, certificate, issuer: "Lacre" },
  };
  const bar = progressBar("Sealing", inputs.length);
  const results = await pLimit(pool.threads + 1)
    .map(inputs, (input) => sealFile(input, job).finally(() => bar.increment()))
    .finally(() => {
      bar.stop();
      return pool.close();
    });

  const sealed = results.filter(({ error }) => !error);
  report(
    options,
    results,
    sealed
      .map(
        ({ file, out, print }) => `${file} → ${out}${print ? ` (it was signed, so the stamps are on ${print})` : ""}`,
      )
      .join("\n"),
  );
  for (const { file, signatures } of sealed) {
    if (signatures.some(({ intact }) => !intact))
      note(`${file} came with a signature that does not hold. See: lacre verify`);
  }
  for (const { file, error } of results) if (error) note(`${file}: ${error.detail} (${error.code})`);
  if (sealed.length > 0 && certificate.development) {
    note("Signed with a development certificate, which has no legal value. Use --p12 to sign with yours.");
  }
  if (sealed.length < results.length) process.exitCode = 1;
}

async function sealFile(
  { path: file, out = "" }: InputFile,
  { pool, signer, roots, taken, facts }: Job,
): Promise<SealResult> {
  const refused = (error: Refusal): SealResult => ({ file, out: null, print: null, signatures: [], error });
  if ((await stat(file)).size > limits.fileBytes) return refused(fileTooLarge().refusal);
  const original = await readShared(file);
  const time = new Date();
  const about = {
    ...facts,
    register: drawRegister(localTime(time, facts.audience.timeZone).year, randomInt),
    name: nameOf(file),
    time,
    originalSha256: createHash("sha256").update(original).digest("hex"),
  };
  const sealed = await pool.seal(
    original,
    (embedded) => sealContent({ ...about, embedded, legalValue: legalValueOf("born-digital", [], embedded) }),
    signer,
    { roots },
  );
  if (!sealed.ok) return refused(sealed.error);

  const { bytes, print, signatures } = sealed.value;
  const printPath = print ? besideOf(out, taken) : null;
  if (print && printPath) await writeWhole(printPath, print.bytes);
  await writeWhole(out, bytes);
  return { file, out, print: printPath, signatures, error: null };
}

function besideOf(out: string, taken: Set<string>): string {
  const { dir, name } = parse(out);
  let path = join(dir, `${name}.print.pdf`);
  for (let n = 2; taken.has(resolve(path)); n++) path = join(dir, `${name}.print-${n}.pdf`);
  taken.add(resolve(path));
  return path;
}
