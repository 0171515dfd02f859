import { createHash, randomInt } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { drawRegister } from "../../domain/register.js";
import type { Locale } from "../../domain/tenant.js";
import { isTimeZone, localTime } from "../../domain/time.js";
import { limits, type Refusal, SealPool } from "../../lib/seal/index.js";
import { fileTooLarge } from "../../lib/seal/refusal.js";
import { sealContent, type SealFacts } from "../../render/seal-content.js";
import { loadSigning } from "../credential.js";
import { Failure } from "../failure.js";
import { type InputFile, listInputs, nameOf, writeWhole } from "../files.js";
import { type JsonOption, note, report } from "../output.js";
import { progressBar } from "../progress.js";
import { currentSettings } from "../settings.js";

interface Options extends JsonOption {
  out: string;
  p12?: string;
  locale: Locale;
  timeZone?: string;
}

type Shared = Pick<SealFacts, "audience" | "certificate">;

export async function seal(paths: string[], options: Options): Promise<void> {
  const { locale, timeZone = new Intl.DateTimeFormat().resolvedOptions().timeZone || "UTC" } = options;
  if (!isTimeZone(timeZone)) throw new Failure(`"${timeZone}" is not a time zone. Use one such as America/Sao_Paulo.`);
  const inputs = await listInputs(paths, options.out);
  const settings = currentSettings();
  const { credential, certificate } = loadSigning(
    options.p12 ?? settings.LACRE_SIGNING_P12,
    settings.LACRE_SIGNING_P12_PASSWORD,
  );

  const pool = new SealPool({ credential, threads: Math.min(inputs.length, availableParallelism()) });
  const bar = progressBar("Sealing", inputs.length);
  const results = await pLimit(pool.threads + 1)
    .map(inputs, async (input) => {
      const error = await sealFile(input, pool, { audience: { locale, timeZone }, certificate });
      bar.increment();
      return { file: input.path, out: error ? null : input.out, error };
    })
    .finally(() => {
      bar.stop();
      return pool.close();
    });

  const sealed = results.filter(({ error }) => !error);
  report(options, results, sealed.map(({ file, out }) => `${file} → ${out}`).join("\n"));
  for (const { file, error } of results) if (error) note(`${file}: ${error.detail} (${error.code})`);
  if (sealed.length > 0 && certificate.development) {
    note("Signed with a development certificate, which has no legal value. Use --p12 to sign with yours.");
  }
  if (sealed.length < results.length) process.exitCode = 1;
}

async function sealFile({ path, out = "" }: InputFile, pool: SealPool, shared: Shared): Promise<Refusal | null> {
  if ((await stat(path)).size > limits.fileBytes) return fileTooLarge().refusal;
  const original = await readFile(path);
  const time = new Date();
  const sealed = await pool.seal(
    original,
    sealContent({
      ...shared,
      issuer: "Lacre",
      register: drawRegister(localTime(time, shared.audience.timeZone).year, randomInt),
      name: nameOf(path),
      legalValue: "simple-copy",
      time,
      originalSha256: createHash("sha256").update(original).digest("hex"),
    }),
  );
  if (!sealed.ok) return sealed.error;
  await writeWhole(out, sealed.value.bytes);
  return null;
}
