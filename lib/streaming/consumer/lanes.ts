import Queue from "yocto-queue";
import type { Delivery } from "./delivery.js";
import type { Runnable, Scheduler } from "./scheduler.js";

/** Makes one attempt. It resolves to true if the same delivery must be tried again before any other of its lane. */
export type Deliver = (delivery: Delivery, lane: Lane) => Promise<boolean>;

/** One key's deliveries, in order. It exists only while it has some. */
export class Lane implements Runnable {
  /** Running, or first in line. */
  head: Delivery | undefined;
  running = false;
  readonly #name: string;
  readonly #lanes: Lanes;
  #behind: Queue<Delivery> | undefined;
  #finished = 0;
  /** When a sweep first saw the lane, and its present head, so that the fast path reads no clock. */
  #seen: { at: number; finished: number } | undefined;
  #headSeenAt: number | undefined;

  constructor(head: Delivery, lanes: Lanes) {
    this.head = head;
    this.#name = head.lane;
    this.#lanes = lanes;
  }

  get alone(): boolean {
    return this.head?.suspect ?? false;
  }

  push(delivery: Delivery): void {
    (this.#behind ??= new Queue()).enqueue(delivery);
  }

  /** Removes and returns the deliveries behind the head. */
  takeRest(): Delivery[] {
    const rest = [...(this.#behind ?? [])];
    this.#behind = undefined;
    return rest;
  }

  /** How long the head has been first, and how long the rest would take at the pace so far. */
  measure(now: number): { headMs: number; backlogMs: number } {
    this.#seen ??= { at: now, finished: this.#finished };
    this.#headSeenAt ??= now;
    const pace = (now - this.#seen.at) / (this.#finished - this.#seen.finished + 1);
    return { headMs: now - this.#headSeenAt, backlogMs: pace * (this.#behind?.size ?? 0) };
  }

  step(): Promise<void> | undefined {
    if (!this.head || this.#lanes.halted) return undefined;
    this.running = true;
    return this.#lanes.deliver(this.head, this).then((again) => {
      this.running = false;
      if (!again) {
        this.head = this.#behind?.dequeue();
        this.#finished++;
        this.#headSeenAt = undefined;
      }
      if (this.head) this.#lanes.scheduler.add(this);
      else this.#lanes.byName.delete(this.#name);
      this.#lanes.onStep?.();
    });
  }
}

/** A partition's lanes. */
export class Lanes {
  readonly byName = new Map<string, Lane>();
  readonly scheduler: Scheduler;
  readonly deliver: Deliver;
  halted = false;
  onStep: (() => void) | undefined;

  constructor(scheduler: Scheduler, deliver: Deliver) {
    this.scheduler = scheduler;
    this.deliver = deliver;
  }

  push(delivery: Delivery): void {
    const existing = this.byName.get(delivery.lane);
    if (existing) return existing.push(delivery);
    const lane = new Lane(delivery, this);
    this.byName.set(delivery.lane, lane);
    this.scheduler.add(lane);
  }

  /** Starts nothing more, and resolves when no lane is running. */
  halt(): Promise<void> {
    this.halted = true;
    let running = [...this.byName.values()].filter((lane) => lane.running);
    return new Promise((resolve) => {
      this.onStep = () => {
        running = running.filter((lane) => lane.running);
        if (running.length === 0) resolve();
      };
      this.onStep();
    });
  }

  /** Forgets every delivery. Those that are running end by themselves. */
  clear(): void {
    for (const lane of this.byName.values()) {
      lane.takeRest();
      lane.head = undefined;
    }
    this.byName.clear();
  }
}
