import { outageDelay, pause, within } from "../backoff.js";
import type { FetchedBatch, Membership, TopicPartition } from "../kafka/membership.js";
import { describeError } from "../logger.js";
import { Owner, type OwnerContext } from "./owner.js";
import { checkOwnership, isFenced, releasePartition, takePartition } from "./ownership.js";

export type GroupContext<Tx> = Omit<OwnerContext<Tx>, "setFull" | "onFenced"> & { membership: Membership };

/** In a rebalance, how long the old owner lets its attempts run on… */
export const WIND_DOWN_MS = 2_000;
/** …and how long the new one waits for it to hand over. */
const HAND_OVER_MS = 5_000;
/** How long letting go waits for each step that needs a server. What is missed is delivered again. */
export const PATIENCE_MS = 5_000;

/** A partition that Kafka gave to this consumer. Its records wait until the database agrees that it owns it. */
export class Assignment<Tx> {
  readonly partition: TopicPartition;
  /** The offset that Kafka last accepted from this consumer. */
  committed = 0;
  #owner: Owner<Tx> | undefined;
  readonly #context: GroupContext<Tx>;
  readonly #stop = new AbortController();
  #waiting: FetchedBatch[] | undefined;
  #confirming: Promise<void> = Promise.resolve();
  #confirmations = 0;
  #full = false;
  /** Kafka had accepted this offset before the last join, so it never feeds from below it. */
  #floor = 0;
  /** The log has reached this offset. */
  #reached = 0;
  #rewound = false;

  constructor(context: GroupContext<Tx>, partition: TopicPartition) {
    this.#context = context;
    this.partition = partition;
  }

  get owner(): Owner<Tx> | undefined {
    return this.#owner;
  }

  /** After each join. An owner that nobody displaced meanwhile carries on, with its work in flight. */
  confirm(): Promise<void> {
    this.#waiting = [];
    this.#floor = Math.max(this.#floor, this.committed);
    const turn = ++this.#confirmations;
    return (this.#confirming = this.#confirming.then(async () => {
      await this.#own();
      if (turn !== this.#confirmations) return;
      const waiting = this.#waiting ?? [];
      this.#waiting = undefined;
      this.#context.membership.setPaused(this.partition, this.#full);
      for (const batch of waiting) this.receive(batch);
    }));
  }

  receive(batch: FetchedBatch): void {
    if (this.#waiting) {
      this.#waiting.push(batch);
      this.#context.membership.setPaused(this.partition, true);
    } else if (this.#owner) {
      if (batch.first >= this.#floor && batch.highWatermark >= Math.max(this.#reached, this.#owner.offsets.next)) {
        return this.#owner.receive(batch);
      }
      this.#rewound = true;
      this.#drop("The group's offsets were reset, or the topic was made again.");
    }
  }

  /** Starts nothing more, and makes what is finished committable. */
  async windDown(attemptsMs: number): Promise<void> {
    this.#stop.abort();
    await within(PATIENCE_MS, this.#confirming);
    if (this.#owner) await within(attemptsMs + PATIENCE_MS, this.#owner.windDown(attemptsMs));
  }

  /** After `windDown`, lets go of the partition, and says so in the database if that is still possible. */
  async release(): Promise<void> {
    const owner = this.#owner;
    if (!owner) return;
    owner.abandon();
    const progress = { committed: this.committed, handedOver: owner.offsets.committable };
    const releasing = releasePartition(this.#context.core.database, owner.ownership, progress);
    await within(
      PATIENCE_MS,
      releasing.catch(() => undefined),
    );
  }

  async #own(): Promise<void> {
    const { core, settings } = this.#context;
    const patientUntil = performance.now() + HAND_OVER_MS;
    for (let failures = 0; !this.#stop.signal.aborted;) {
      try {
        if (this.#owner) return await checkOwnership(core.database, this.#owner.ownership);
        if (await this.#take(!this.#rewound && performance.now() < patientUntil)) return;
        await pause(50, this.#stop.signal);
      } catch (error) {
        if (isFenced(error)) {
          this.#forget();
          continue;
        }
        const fields = { group: settings.group, ...this.partition, error: describeError(error) };
        if (failures === 0) core.logger.warn(fields, "Cannot take the partition yet");
        await pause(outageDelay(++failures), this.#stop.signal);
      }
    }
  }

  async #take(patient: boolean): Promise<boolean> {
    const { core, settings, membership } = this.#context;
    const rewound = this.#rewound;
    const takeover = await takePartition(core.database, settings.group, this.partition, { patient, rewound });
    if (!takeover) return false;
    this.#rewound = false;
    this.#floor = takeover.committed;
    this.#reached = takeover.lanes.reduce((most, { highest }) => Math.max(most, highest + 1), takeover.handedOver);
    const owner: Owner<Tx> = new Owner(
      {
        ...this.#context,
        setFull: (full) => {
          if (!this.#stop.signal.aborted) membership.setPaused(this.partition, (this.#full = full));
        },
        onFenced: () => {
          if (this.#owner === owner) this.#drop("Another consumer took one of its partitions.");
        },
      },
      takeover,
    );
    this.#owner = owner;
    if (this.#stop.signal.aborted) owner.abandon();
    return true;
  }

  /** Only a new join fetches again what the owner had in memory. */
  #drop(reason: string): void {
    this.#forget();
    if (!this.#stop.signal.aborted) this.#context.membership.rejoin(reason);
  }

  #forget(): void {
    this.#owner?.abandon();
    this.#owner = undefined;
    this.#full = false;
    this.committed = 0;
  }
}
