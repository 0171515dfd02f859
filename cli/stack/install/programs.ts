import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Failure } from "../../failure.js";
import { step } from "../../progress.js";
import { downloadsFolder } from "../home.js";
import { withLock } from "../lock.js";
import type { ServiceName } from "../names.js";
import { runProgram } from "../run-program.js";
import { barrierTo } from "../unprivileged.js";
import { CONDA_PACKAGES, KAFKA, OCR_PACKAGES, programFolders, REGISTRY } from "./folders.js";
import { copyWithDependencies, type MavenJob, unpack } from "./maven.js";
import { condaInstaller } from "./micromamba.js";

/** Installs what these servers need and is not there yet. */
export async function installPrograms(servers: ServiceName[], signal: AbortSignal): Promise<void> {
  if (servers.length === 0) return;
  const downloads = downloadsFolder();
  const { conda, kafka, registry } = programFolders();
  mkdirSync(downloads, { recursive: true });
  const barrier = barrierTo(downloads);
  if (barrier) {
    throw new Failure(
      `The servers do not run as root, and cannot enter ${barrier}. Set LACRE_DOWNLOADS to a folder outside it.`,
    );
  }

  await installFromConda(conda, CONDA_PACKAGES, "PostgreSQL, MinIO, OpenSearch, Valkey, Mailpit and Java", signal);
  if (servers.includes("kafka"))
    await installFromMaven(kafka, "Kafka", signal, (job) => copyWithDependencies(KAFKA, job));
  if (servers.includes("registry"))
    await installFromMaven(registry, "Apicurio Registry", signal, (job) => unpack(REGISTRY, job));
}

export const installTesseract = (signal: AbortSignal): Promise<void> =>
  installFromConda(programFolders().ocr, OCR_PACKAGES, "Tesseract", signal);

export function installFromMaven(
  target: string,
  title: string,
  signal: AbortSignal,
  fetch: (job: MavenJob) => Promise<void>,
): Promise<void> {
  const job = { conda: programFolders().conda, repository: join(downloadsFolder(), "maven"), target, signal };
  return install(target, signal, () => step(`Installing ${title}`, (onLine) => fetch({ ...job, onLine })));
}

export function installFromConda(
  prefix: string,
  packages: string[],
  title: string,
  signal: AbortSignal,
): Promise<void> {
  const downloads = downloadsFolder();
  return install(prefix, signal, async () => {
    const installer = await condaInstaller(downloads, signal);
    const env = { ...process.env, CONDA_PKGS_DIRS: join(downloads, "packages") };
    const args = [
      "create",
      "--yes",
      "--prefix",
      prefix,
      "--override-channels",
      "--channel",
      "conda-forge",
      ...packages,
    ];
    if (basename(installer).startsWith("micromamba")) args.push("--root-prefix", join(downloads, "mamba"));
    await step(`Installing ${title}`, (onLine) => runProgram(installer, args, { env, signal, onLine }));
  });
}

/** A folder counts only once marked, so an interrupted install starts again. */
async function install(target: string, signal: AbortSignal, make: () => Promise<void>): Promise<void> {
  const mark = join(target, ".installed");
  if (existsSync(mark)) return;
  const work = async (): Promise<void> => {
    if (existsSync(mark)) return;
    rmSync(target, { recursive: true, force: true });
    await make();
    writeFileSync(mark, "");
  };
  await withLock(downloadsFolder(), work, signal);
}
