import {
  chmodSync,
  existsSync,
  lchownSync,
  mkdirSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { note } from "../output.js";
import { isRoot, ROOT_HOME } from "./home.js";

/** PostgreSQL and OpenSearch refuse to run as root, so under root every server runs as `nobody`. */
export const serverUser: { uid?: number; gid?: number } = isRoot ? { uid: 65_534, gid: 65_534 } : {};

/** The first folder on the way to `path` that the servers' user cannot enter. */
export function barrierTo(path: string): string | undefined {
  if (!isRoot) return undefined;
  for (let folder = realpathSync(path); folder !== dirname(folder); folder = dirname(folder)) {
    if ((statSync(folder).mode & 0o001) === 0) return folder;
  }
  return undefined;
}

/** The folder for the servers' data: `<home>/data`, which is a link to elsewhere if they could not reach it there. */
export function dataFolder(home: string, id: string): string {
  const data = join(home, "data");
  if (isRoot) chmodSync(home, statSync(home).mode | 0o001);
  if (existsSync(data)) return realpathSync(data);

  const barrier = barrierTo(home);
  const real = barrier ? join(`${ROOT_HOME}-data`, id) : data;
  mkdirSync(real, { recursive: true });
  if (barrier) {
    symlinkSync(real, data);
    note(`The servers do not run as root and cannot enter ${barrier}, so ${data} is a link to ${real}.`);
  }
  return realpathSync(real);
}

export function makeServerFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  handOver(path);
  return path;
}

export function writeServerFile(path: string, lines: string[]): string {
  // The folder is the server's, so what stands at this name may be a link to anywhere.
  rmSync(path, { force: true });
  writeFileSync(path, `${lines.join("\n")}\n`, { mode: 0o600, flag: "wx" });
  handOver(path);
  return path;
}

function handOver(path: string): void {
  if (serverUser.uid && serverUser.gid) lchownSync(path, serverUser.uid, serverUser.gid);
}
