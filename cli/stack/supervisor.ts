// The process that starts, restarts and stops a home's services, until none is wanted or running.
// It adopts those that an earlier supervisor left behind.
import { spawn } from "node:child_process";
import { appendFileSync, closeSync, existsSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { logFile } from "./home.js";
import { SERVICE_NAMES, type ServiceName } from "./names.js";
import { identify, isAlive, signal } from "./processes.js";
import { digestOf, type Launch, readLaunch, readRun, type Run, writeRun } from "./run-files.js";

const TICK_MS = 150;
const PATIENCE_MS = 20_000;
/** A service that ran this long did start, so its next death begins the delays anew. */
const STABLE_MS = 10_000;
const MAX_LOG_BYTES = 32 * 2 ** 20;

class Supervised {
  readonly #home: string;
  readonly #name: ServiceName;
  #run: Run | undefined;
  #stoppingSince: number | undefined;
  #startedAt = 0;
  #quickDeaths = 0;

  constructor(home: string, name: ServiceName) {
    this.#home = home;
    this.#name = name;
    this.#run = readRun(home, name);
  }

  /** Moves the service one step toward what is wanted. Returns whether there is still anything to supervise. */
  tick(launch: Launch | undefined, now: number): boolean {
    if (this.#run && isAlive(this.#run)) {
      if (this.#stoppingSince || !launch || digestOf(launch) !== this.#run.digest) this.#stop(this.#run, now);
      return true;
    }
    if (this.#stoppingSince || !launch) [this.#stoppingSince, this.#startedAt, this.#quickDeaths] = [undefined, 0, 0];
    if (launch && now - this.#startedAt >= Math.min(5_000, 250 * 2 ** this.#quickDeaths)) this.#start(launch, now);
    return launch !== undefined;
  }

  #stop(run: Run, now: number): void {
    if (!this.#stoppingSince) signal(run, run.stopSignal);
    this.#stoppingSince ??= now;
    if (now - this.#stoppingSince > PATIENCE_MS) signal(run, "SIGKILL");
  }

  #start(launch: Launch, now: number): void {
    const { command, args, cwd, env, uid, gid, stopSignal = "SIGTERM", staleFiles = [] } = launch;
    this.#quickDeaths = now - this.#startedAt < STABLE_MS ? this.#quickDeaths + 1 : 0;
    this.#startedAt = now;
    for (const file of staleFiles) rmSync(file, { force: true });

    const path = logFile(this.#home, this.#name);
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
    const log = openSync(path, "a", 0o600);
    const child = spawn(command, args, {
      cwd,
      env: { ...process.env, ...env },
      uid,
      gid,
      detached: true,
      stdio: ["ignore", log, log],
    });
    closeSync(log);
    child.on("error", (error) => appendFileSync(path, `${error.message}\n`)).unref();

    // One that never ran is recorded too, so that `up` sees it die and reports its log.
    const id = identify(child.pid ?? 0) ?? { pid: child.pid ?? 0, birth: `stillborn ${now}` };
    this.#run = { ...id, digest: digestOf(launch), stopSignal };
    writeRun(this.#home, this.#name, this.#run);
  }
}

const [, , home = ""] = process.argv;
const services = SERVICE_NAMES.map((name) => ({ name, supervised: new Supervised(home, name) }));
let terminating = false;
process.on("SIGTERM", () => (terminating = true));

for (let busy = true; busy; await setTimeout(busy ? TICK_MS : 0)) {
  const ending = terminating || !existsSync(home);
  busy = services
    .map(({ name, supervised }) => supervised.tick(ending ? undefined : readLaunch(home, name), Date.now()))
    .includes(true);
}
