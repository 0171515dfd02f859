import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** A pid alone may name some other program after a reboot. */
export interface ProcessId {
  pid: number;
  birth: string;
}

let bootId: string | undefined;

/** Undefined if there is no such process, or it has ended and only waits to be reaped. */
export function identify(pid: number): ProcessId | undefined {
  const birth = process.platform === "linux" ? birthFromProc(pid) : birthFromPs(pid);
  return birth ? { pid, birth } : undefined;
}

export const isAlive = ({ pid, birth }: ProcessId): boolean => identify(pid)?.birth === birth;

export function signal(target: ProcessId, name: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

function birthFromProc(pid: number): string | undefined {
  bootId ??= readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const [state, threads, started] = [fields[0], fields[17], fields[19]];
    // A killed process shows as a zombie while its other threads, which hold its ports and locks, are still ending.
    return state === "Z" && Number(threads) <= 1 ? undefined : `${bootId} ${started}`;
  } catch {
    return undefined;
  }
}

function birthFromPs(pid: number): string | undefined {
  const { stdout } = spawnSync("ps", ["-o", "state=,lstart=", "-p", String(pid)], {
    encoding: "utf8",
    env: { PATH: process.env.PATH, LC_ALL: "C", TZ: "UTC" },
  });
  return /^[^Z\s]\S*\s+(.+)/.exec(stdout.trim())?.[1];
}
