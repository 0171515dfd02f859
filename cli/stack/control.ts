import { spawn } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Failure } from "../failure.js";
import { logFile } from "./home.js";
import { withLock } from "./lock.js";
import { isApp, SERVICE_NAMES, type ServiceName } from "./names.js";
import { identify, isAlive } from "./processes.js";
import {
  digestOf,
  type Launch,
  readLaunch,
  readRun,
  removeLaunch,
  runningPid,
  writeLaunch,
  writeRun,
} from "./run-files.js";
import { lastLines } from "./run-program.js";

const POLL_MS = 100;
const START_TIMEOUT_MS = 240_000;
/** One death can be a port or a lock that its killed predecessor had not let go of yet. */
const DEATHS_TO_GIVE_UP = 3;

const isWanted = (home: string, name: ServiceName): boolean => readLaunch(home, name) !== undefined;

/** After a reboot nothing is wanted any more: a command starts only what it names. */
export function forgetStaleWishes(home: string): void {
  if (runningPid(home, "supervisor")) return;
  for (const name of SERVICE_NAMES) if (!runningPid(home, name)) removeLaunch(home, name);
}

async function ensureSupervisor(home: string): Promise<void> {
  if (runningPid(home, "supervisor")) return;
  await withLock(home, () => {
    if (runningPid(home, "supervisor")) return;
    const log = openSync(logFile(home, "supervisor"), "a", 0o600);
    const child = spawn(process.execPath, [fileURLToPath(new URL("./supervisor.js", import.meta.url)), home], {
      cwd: "/",
      // Each service gets its settings from its launch, not from whichever shell came first.
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("LACRE_"))),
      detached: true,
      stdio: ["ignore", log, log],
    });
    closeSync(log);
    child.unref();
    const id = identify(child.pid ?? 0);
    if (id) writeRun(home, "supervisor", id);
  });
}

/** Has the supervisor run a service, and resolves once `probe` does. One that runs with another launch is restarted. */
export async function startService(
  home: string,
  name: ServiceName,
  launch: Launch,
  probe: () => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  const births = new Set<string>();
  const deadline = Date.now() + START_TIMEOUT_MS;
  writeLaunch(home, name, launch);
  for (;;) {
    if (!isWanted(home, name)) throw new Failure(`${name} was stopped while it was starting.`);
    await ensureSupervisor(home);
    const run = readRun(home, name);
    if (run?.digest === digestOf(launch)) {
      births.add(`${run.pid} ${run.birth}`);
      if (isAlive(run) && (await succeeds(probe()))) return;
      if (births.size >= DEATHS_TO_GIVE_UP && !isAlive(run)) throw wouldNotStart(home, name, "exits as it starts");
    }
    if (Date.now() > deadline) throw wouldNotStart(home, name, `is not ready after ${START_TIMEOUT_MS / 1000} s`);
    await setTimeout(POLL_MS, undefined, { signal });
  }
}

const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  );

function wouldNotStart(home: string, name: ServiceName, symptom: string): Failure {
  const log = logFile(home, name);
  return new Failure(`${name} ${symptom}. The end of ${log}:\n\n${lastLines(readFileSync(log, "utf8"))}`);
}

/** Returns those that were running. The API and the workers go first, so that they can finish what is in flight. */
export async function stopServices(home: string, names: ServiceName[]): Promise<ServiceName[]> {
  if (!existsSync(join(home, "run"))) return [];
  const running = names.filter((name) => runningPid(home, name));
  forgetStaleWishes(home);
  for (const group of [names.filter(isApp), names.filter((name) => !isApp(name))]) {
    // The supervisor may have read a launch just before it was removed, so one look is not enough.
    let looks = group.some((name) => isWanted(home, name)) ? 3 : 0;
    for (const name of group) removeLaunch(home, name);
    while (looks-- > 0 || group.some((name) => runningPid(home, name))) {
      await ensureSupervisor(home);
      await setTimeout(POLL_MS);
    }
  }
  const isBusy = (): boolean => SERVICE_NAMES.some((name) => isWanted(home, name) || runningPid(home, name));
  while (!isBusy() && runningPid(home, "supervisor")) await setTimeout(POLL_MS);
  return running;
}

/** Replaces the supervisor if it dies, until `signal` aborts or someone else stops every service. */
export async function keepSupervised(home: string, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && SERVICE_NAMES.some((name) => isWanted(home, name))) {
    await ensureSupervisor(home);
    await setTimeout(1_000, undefined, { signal }).catch(() => undefined);
  }
}
