import Queue from "yocto-queue";
import { outageDelay } from "../backoff.js";

export interface Runnable {
  /** Starts one attempt, or returns undefined if there is nothing to start. The promise never rejects. */
  step(): Promise<void> | undefined;
  /** Whether its next attempt must have the process to itself. */
  readonly alone: boolean;
}

/** Every group's scheduler in this process, because a crash takes them all. */
const schedulers = new Set<Scheduler>();
/** The scheduler that is running a suspect, or waiting for the others' attempts to end so that it can. */
const exclusive: { holder?: Scheduler } = {};

/** Gives a group's lanes turns, `concurrency` at a time. In an outage it lets one through now and then, as a probe. */
export class Scheduler {
  readonly #concurrency: number;
  readonly #ready = new Queue<Runnable>();
  #running = 0;
  #paused = false;
  #closed = false;
  #outage: { probes: number; timer: NodeJS.Timeout | undefined } | undefined;
  #onIdle: (() => void) | undefined;

  constructor(concurrency: number) {
    this.#concurrency = concurrency;
    schedulers.add(this);
  }

  /** Whether a lane that became ready now would start at once. */
  get hasRoom(): boolean {
    return this.#running < this.#concurrency && !this.#paused && !this.#outage && !exclusive.holder;
  }

  add(lane: Runnable): void {
    this.#ready.enqueue(lane);
    this.#fill();
  }

  setPaused(paused: boolean): void {
    this.#paused = paused || this.#closed;
    this.#fill();
  }

  beginOutage(): void {
    if (this.#outage) return;
    this.#outage = { probes: 0, timer: undefined };
    this.#waitToProbe();
  }

  endOutage(): void {
    clearTimeout(this.#outage?.timer);
    this.#outage = undefined;
  }

  /** Starts nothing more, and resolves when what is running has ended. */
  async close(): Promise<void> {
    this.#paused = this.#closed = true;
    if (this.#running > 0) await new Promise<void>((resolve) => (this.#onIdle = resolve));
    this.endOutage();
    schedulers.delete(this);
    if (exclusive.holder === this) this.#share();
  }

  #waitToProbe(): void {
    const outage = this.#outage;
    if (!outage) return;
    outage.timer = setTimeout(() => {
      outage.timer = undefined;
      this.#fill();
    }, outageDelay(++outage.probes));
  }

  #fill(): void {
    while (this.#running < this.#concurrency) {
      const lane = this.#ready.peek();
      if (!lane || this.#paused || this.#outage?.timer) {
        if (exclusive.holder === this && this.#running === 0) this.#share();
        return;
      }
      if (exclusive.holder && exclusive.holder !== this) return;
      const { alone } = lane;
      if (alone) exclusive.holder = this;
      if (exclusive.holder && [...schedulers].some((scheduler) => scheduler.#running > 0)) return;

      this.#ready.dequeue();
      this.#running++;
      const attempt = lane.step();
      if (attempt) {
        void attempt.then(exclusive.holder ? this.#endedAlone : this.#ended);
        this.#waitToProbe();
      } else this.#running--;
    }
  }

  readonly #ended = (): void => {
    if (--this.#running === 0) this.#onIdle?.();
    (exclusive.holder ?? this).#fill();
  };

  readonly #endedAlone = (): void => {
    if (--this.#running === 0) this.#onIdle?.();
    this.#share();
  };

  /** The others go first, so that a run of suspects does not shut them out. */
  #share(): void {
    exclusive.holder = undefined;
    for (const scheduler of schedulers) if (scheduler !== this) scheduler.#fill();
    this.#fill();
  }
}
