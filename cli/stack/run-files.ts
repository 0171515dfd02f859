// How `up` and `down` talk to the supervisor. They are files, so that any of the three can be killed at any moment.
import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { readJson, writeJson } from "./json-file.js";
import type { ServiceName } from "./names.js";
import { isAlive, type ProcessId } from "./processes.js";

/** How to run a service. While its file exists, the service is wanted. */
export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  uid?: number;
  gid?: number;
  /** Default SIGTERM. */
  stopSignal?: NodeJS.Signals;
  /** Left behind by a killed run, and in the way of the next. */
  staleFiles?: string[];
}

/** The process that the supervisor last started for a service. */
export interface Run extends ProcessId {
  /** Of the launch that it was started with. */
  digest: string;
  stopSignal: NodeJS.Signals;
}

type Process = ServiceName | "supervisor";

const launchFile = (home: string, name: ServiceName): string => join(home, "run", `${name}.launch.json`);
const runFile = (home: string, name: Process): string => join(home, "run", `${name}.json`);

export const readLaunch = (home: string, name: ServiceName): Launch | undefined => readJson(launchFile(home, name));

export const writeLaunch = (home: string, name: ServiceName, launch: Launch): void =>
  writeJson(launchFile(home, name), launch);

export const removeLaunch = (home: string, name: ServiceName): void => rmSync(launchFile(home, name), { force: true });

export const readRun = (home: string, name: Process): Run | undefined => readJson(runFile(home, name));

export const writeRun = (home: string, name: Process, run: Run | ProcessId): void =>
  writeJson(runFile(home, name), run);

export const digestOf = (launch: Launch): string => createHash("sha256").update(JSON.stringify(launch)).digest("hex");

export function runningPid(home: string, name: Process): number | undefined {
  const run = readRun(home, name);
  return run && isAlive(run) ? run.pid : undefined;
}
