import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { runProgram } from "../run-program.js";

const PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";
const SYSTEM_TRUST_STORES = ["/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts"];

export interface MavenJob {
  /** The conda environment, for its Maven and JDK. */
  conda: string;
  repository: string;
  target: string;
  signal: AbortSignal;
  onLine: (line: string) => void;
}

/** Copies `group:artifact:version` coordinates, and all that they need at run time, into the target. */
export function copyWithDependencies(coordinates: string[], job: MavenJob): Promise<void> {
  const dependencies = coordinates.map((each) => {
    const [group, artifact, version] = each.split(":");
    return `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`;
  });
  mkdirSync(job.target, { recursive: true });
  writeFileSync(
    join(job.target, "pom.xml"),
    `<project><modelVersion>4.0.0</modelVersion><groupId>lacre</groupId><artifactId>stack</artifactId><version>1</version>
<dependencies>${dependencies.join("\n")}</dependencies></project>`,
  );
  return maven([`${PLUGIN}:copy-dependencies`, "-DincludeScope=runtime"], job);
}

export function unpack(artifact: string, job: MavenJob): Promise<void> {
  mkdirSync(job.target, { recursive: true });
  return maven([`${PLUGIN}:unpack`, `-Dartifact=${artifact}`], job);
}

async function maven(args: string[], { conda, repository, target, signal, onLine }: MavenJob): Promise<void> {
  // conda's JDK ignores the system's certificates, so behind a proxy with its own authority only the system's Maven works.
  const own = await which("mvn", { nothrow: true });
  const trustStore = SYSTEM_TRUST_STORES.find((path) => existsSync(path));
  const env = own
    ? process.env
    : {
        ...process.env,
        JAVA_HOME: join(conda, "lib/jvm"),
        MAVEN_OPTS: `${trustStore ? `-Djavax.net.ssl.trustStore=${trustStore}` : ""} ${process.env.MAVEN_OPTS ?? ""}`,
      };
  await runProgram(
    own ?? join(conda, "bin/mvn"),
    ["--batch-mode", "--strict-checksums", `-Dmaven.repo.local=${repository}`, `-DoutputDirectory=${target}`, ...args],
    { cwd: target, env, signal, onLine: (line) => onLine(/[^/]+\.(jar|pom|gz)/.exec(line)?.[0] ?? "") },
  );
}
