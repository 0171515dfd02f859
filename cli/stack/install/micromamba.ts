import { createHash } from "node:crypto";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { Failure } from "../../failure.js";
import { step } from "../../progress.js";

const VERSION = "2.9.0-0";
const RELEASE = `https://github.com/mamba-org/micromamba-releases/releases/download/${VERSION}`;

const BUILDS: Record<string, { name: string; sha256: string }> = {
  "linux x64": { name: "linux-64", sha256: "366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3" },
  "linux arm64": { name: "linux-aarch64", sha256: "9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7" },
  "darwin x64": { name: "osx-64", sha256: "1e71054bb3ac9a076e21f7ec48acfef536f9b3f1408f371a942784bf5ef83d8a" },
  "darwin arm64": { name: "osx-arm64", sha256: "ec2a072f028e1a7cf20f3e2e74d5a8127cf5a5f27636375b5359811565f4e5be" },
};

const ALTERNATIVE = "Put micromamba, mamba or conda on the PATH, and run this again.";

/** micromamba, mamba or conda from the PATH, or else micromamba from its makers' release. */
export async function condaInstaller(downloads: string, signal: AbortSignal): Promise<string> {
  for (const name of ["micromamba", "mamba", "conda"]) {
    const found = await which(name, { nothrow: true });
    if (found) return found;
  }
  const build = BUILDS[`${process.platform} ${process.arch}`];
  if (!build) throw new Failure("The local stack runs on Linux and macOS. On Windows, use WSL.");
  const path = join(downloads, `micromamba-${VERSION}`);
  if (!existsSync(path)) {
    await step("Downloading micromamba", () =>
      downloadProgram(`${RELEASE}/micromamba-${build.name}`, build.sha256, path, signal),
    );
  }
  return path;
}

/** Nothing reaches `path` unless it has the expected hash. */
export async function downloadProgram(url: string, sha256: string, path: string, signal?: AbortSignal): Promise<void> {
  let bytes: Buffer;
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`status ${response.status}`);
    bytes = Buffer.from(await response.arrayBuffer());
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    throw new Failure(`Cannot download ${url}: ${message}. ${ALTERNATIVE}`);
  }
  if (createHash("sha256").update(bytes).digest("hex") !== sha256) {
    throw new Failure(
      `The download from ${url} does not have the expected checksum, so it was not kept. ${ALTERNATIVE}`,
    );
  }
  writeFileSync(`${path}.part`, bytes, { mode: 0o755, flush: true });
  renameSync(`${path}.part`, path);
}
