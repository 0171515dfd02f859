import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Failure } from "../../failure.js";
import { step } from "../../progress.js";
import { downloadsFolder } from "../home.js";
import { withLock } from "../lock.js";
import type { ServiceName } from "../names.js";
import { runProgram } from "../run-program.js";
import { barrierTo } from "../unprivileged.js";
import { copyWithDependencies, type MavenJob, unpack } from "./maven.js";
import { condaInstaller } from "./micromamba.js";

const CONDA_PACKAGES = [
  "postgresql=18.6",
  "pgvector=0.8.1",
  "minio-server=2025.01.20.14.49.07",
  "opensearch=3.5.0",
  "valkey-server=9.1.0",
  "mailpit=1.30.1",
  "openjdk=21.0.10",
  "maven=3.9.16",
];
/** Kafka logs nothing without the second. */
const KAFKA = ["org.apache.kafka:kafka_2.13:4.4.0", "org.apache.logging.log4j:log4j-slf4j-impl:2.25.5"];
/** The last release whose server is published to Maven. */
export const REGISTRY_VERSION = "2.3.1.Final";
const REGISTRY = `io.apicurio:apicurio-registry-app:${REGISTRY_VERSION}:tar.gz:all`;

/** The folders that the servers run from. Each is named after its versions, so a new pin is a new folder. */
export interface Programs {
  conda: string;
  kafka: string;
  registry: string;
}

export function programFolders(): Programs {
  const folder = (name: string, pins: string[]): string =>
    join(downloadsFolder(), `${name}-${createHash("sha256").update(pins.join()).digest("hex").slice(0, 8)}`);
  return {
    conda: folder("servers", CONDA_PACKAGES),
    kafka: folder("kafka", KAFKA),
    registry: folder("registry", [REGISTRY]),
  };
}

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
