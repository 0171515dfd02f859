import { within } from "../backoff.js";
import type { Core } from "../core.js";
import { bytesOf } from "../headers.js";
import type { FetchedBatch } from "../kafka/membership.js";
import { Attempt, type AttemptContext } from "./attempt.js";
import { type Delivery, deliveryOf } from "./delivery.js";
import { type Lane, Lanes } from "./lanes.js";
import { Offsets } from "./offsets.js";
import type { GroupSettings } from "./options.js";
import type { Verdict } from "./outcome.js";
import type { Ownership, Takeover } from "./ownership.js";
import { Parking } from "./parking.js";
import type { Scheduler } from "./scheduler.js";
import { type Change, changeAfter, CRASHED } from "./setback.js";

/** A partition stops fetching above its share of either, and starts again below half of both. */
const MAX_BUFFERED = 40_000;
const MAX_BUFFERED_BYTES = 32 * 2 ** 20;

/** A lane is parked in bulk when its head has held the committed offset this long… */
const OLD_LANE_MS = 5_000;
/** …or when it is what keeps the partition from fetching, and would go on doing so for this long. */
const LONG_LANE_MS = 1_000;

const CRASHES_TO_SUSPECT = 2;

export interface OwnerContext<Tx> {
  core: Core<Tx>;
  settings: GroupSettings<Tx>;
  scheduler: Scheduler;
  /** Tells the group how each attempt ended, which is how it learns of an outage and of its end. */
  onVerdict(verdict: Verdict): void;
  /** How many partitions share this consumer's memory. */
  partitionCount(): number;
  setFull(full: boolean): void;
  onFenced(): void;
}

/** One partition of one group, in the consumer that owns it: its fresh records and its parked ones, in each key's order. */
export class Owner<Tx> {
  readonly ownership: Ownership;
  readonly offsets = new Offsets();
  readonly parking: Parking<Tx>;
  readonly #context: OwnerContext<Tx>;
  readonly #attemptContext: AttemptContext<Tx>;
  readonly #lanes: Lanes;
  readonly #attempts = new Set<Attempt<Tx>>();
  /** Records below this offset were within reach of owners that kept dying. Undefined until the first batch says. */
  #suspectBelow: number | undefined;
  readonly #handedOver: number;
  #full = false;
  #abandoned = false;

  constructor(context: OwnerContext<Tx>, takeover: Takeover) {
    const { core, settings, scheduler } = context;
    const onFenced = (): void => context.onFenced();
    this.ownership = takeover.ownership;
    this.#context = context;
    this.#handedOver = takeover.handedOver;
    this.#attemptContext = { database: core.database, settings, ownership: takeover.ownership, onFenced };
    this.#suspectBelow = takeover.crashes >= CRASHES_TO_SUSPECT ? undefined : 0;
    this.#lanes = new Lanes(scheduler, (delivery, lane) => this.#deliver(delivery, lane));
    this.parking = new Parking(core, settings.group, takeover, settings.concurrency, {
      onStored: (deliveries) => deliveries.forEach((delivery) => this.#finish(delivery)),
      onDue: (delivery) => this.#lanes.push(delivery),
      onFenced,
    });
    this.parking.poll();
  }

  receive({ messages, first, next, highWatermark }: FetchedBatch): void {
    if (this.#lanes.halted) return;
    const ordered = this.#context.settings.ordering === "key";
    this.#suspectBelow ??= Math.min(highWatermark, first + MAX_BUFFERED);
    for (const record of messages) {
      const delivery = deliveryOf(record, this.ownership, ordered);
      if (!this.offsets.receive(delivery.offset, bytesOf(delivery))) continue;
      delivery.suspect = delivery.offset < this.#suspectBelow;
      if (delivery.offset < this.#handedOver || this.parking.hasSeen(delivery)) this.#finish(delivery);
      else if (delivery.suspect || this.parking.holds(delivery.lane)) this.parking.park(delivery, false);
      else this.#lanes.push(delivery);
    }
    this.offsets.skipTo(next);
    if (!this.#full && this.#fill() >= 1) this.#context.setFull((this.#full = true));
  }

  /** Ends the attempts that are past their deadline, and parks the lanes that hold the partition back. */
  sweep(now: number): void {
    const { settings, scheduler } = this.#context;
    for (const attempt of this.#attempts) {
      attempt.deadline ??= now + settings.timeoutMs;
      if (now >= attempt.deadline) attempt.abort(new Error(`The handler timed out after ${settings.timeoutMs} ms.`));
    }
    for (const lane of this.#lanes.byName.values()) {
      if (!lane.running || !lane.head || lane.head.parked) continue;
      const { headMs, backlogMs } = lane.measure(now);
      if (headMs > OLD_LANE_MS || (this.#full && scheduler.hasRoom && backlogMs > LONG_LANE_MS)) this.#parkLane(lane);
    }
  }

  /**
   * Lets what is running end, for up to `patienceMs`, and parks the messages that later ones have overtaken. All that
   * is finished then lies below the committable offset, so the next owner repeats none of it.
   */
  async windDown(patienceMs: number): Promise<void> {
    await within(patienceMs, this.#lanes.halt());
    this.#abortAttempts();
    await this.parking.flush();
    const unfinished = [...this.#lanes.byName.values()].flatMap((lane) => [lane.head ?? [], lane.takeRest()].flat());
    for (const delivery of unfinished) {
      if (!delivery.parked && delivery.offset < this.offsets.furthest) this.parking.park(delivery, false);
    }
    await this.parking.flush();
  }

  /** Drops everything in memory. What was not committed, the next owner does again. */
  abandon(): void {
    this.#lanes.clear();
    this.parking.abandon();
    this.#abortAttempts();
  }

  #abortAttempts(): void {
    this.#abandoned = true;
    for (const attempt of this.#attempts) attempt.abort(new Error("The partition went to another consumer."));
  }

  async #deliver(delivery: Delivery, lane: Lane): Promise<boolean> {
    const { settings } = this.#context;
    if (delivery.suspect && !delivery.discarded) {
      if (delivery.attempts >= settings.retry.attempts) {
        this.#record(delivery, { state: "dead", attempts: delivery.attempts, error: CRASHED });
        return false;
      }
      // Spent beforehand, because a crash leaves no chance to say so afterwards.
      const starting: Change = { state: "due", attempts: delivery.attempts + 1, dueInMs: 0, running: true };
      await new Promise<void>((written) => this.parking.update(delivery, starting, written));
      if (this.#abandoned) return true;
    }

    const attempt = new Attempt(this.#attemptContext, delivery);
    this.#attempts.add(attempt);
    const verdict = await attempt.run();
    this.#attempts.delete(attempt);
    if (this.#abandoned) return true;

    this.#context.onVerdict(verdict);
    if (verdict.kind === "unavailable") return true;
    if (verdict.kind === "done" && !delivery.parked) {
      this.#finish(delivery);
      return false;
    }
    if (!delivery.parked) this.#parkLane(lane);
    else if (verdict.kind !== "done") for (const follower of lane.takeRest()) this.parking.giveBack(follower);
    this.#record(delivery, changeAfter(delivery, verdict, settings.retry, Date.now()));
    return false;
  }

  /** The head goes too, although it is running: a replay skips all of a key up to its highest parked offset. */
  #parkLane(lane: Lane): void {
    if (lane.head) this.parking.park(lane.head, true);
    for (const delivery of lane.takeRest()) this.parking.park(delivery, false);
  }

  #record(delivery: Delivery, change: Change): void {
    const { core, settings } = this.#context;
    const { attempts, error, state } = change;
    if (error !== undefined) {
      const fields = { group: settings.group, topic: this.ownership.topic, eventId: delivery.eventId, attempts, error };
      core.logger.error(fields, state === "dead" ? "A message is dead" : "A message failed and will be retried");
    }
    this.parking.update(delivery, change);
  }

  #finish({ offset }: Delivery): void {
    this.offsets.finish(offset);
    if (this.#full && this.#fill() < 0.5) this.#context.setFull((this.#full = false));
  }

  #fill(): number {
    const { count, bytes } = this.offsets;
    return this.#context.partitionCount() * Math.max(count / MAX_BUFFERED, bytes / MAX_BUFFERED_BYTES);
  }
}
