import { type ChildProcess, fork } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import type { Settings } from "./application.js";

export const FAULTS = ["kill", "kill", "freeze", "kill", "stop"] as const;

/** Longer than the workers' session. */
const FREEZE_MS = 5_000;

/** Three workers, each replaced when it ends. One that ends unasked fails the soak. */
export class Fleet {
  readonly #workers: ChildProcess[] = [];
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
    for (const seat of [0, 1, 2]) this.#start(seat);
    process.once("exit", () => this.end());
  }

  /** `which` is from 0 up to 1. */
  async inflict(fault: (typeof FAULTS)[number], which: number): Promise<void> {
    const worker = this.#workers[Math.floor(which * this.#workers.length)];
    worker?.kill(({ kill: "SIGKILL", freeze: "SIGSTOP", stop: "SIGTERM" } as const)[fault]);
    if (fault !== "freeze") return;
    await setTimeout(FREEZE_MS);
    worker?.kill("SIGCONT");
  }

  end(): void {
    for (const worker of this.#workers.splice(0)) worker.removeAllListeners("exit").kill("SIGKILL");
  }

  #start(seat: number): void {
    const env = { ...process.env, SOAK: JSON.stringify(this.#settings) };
    this.#workers[seat] = fork(new URL("./worker.js", import.meta.url), { env }).on("exit", (status) => {
      if (status) throw new Error(`A worker ended by itself, with status ${status}.`);
      this.#start(seat);
    });
  }
}
