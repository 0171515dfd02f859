import { outageDelay, pause } from "../backoff.js";
import type { FetchedBatch, Membership, TopicPartition } from "../kafka/membership.js";
import { describeError } from "../logger.js";
import { Owner, type OwnerContext } from "./owner.js";
import { checkOwnership, isFenced, releasePartition, takePartition } from "./ownership.js";

export type GroupContext<Tx> = Omit<OwnerContext<Tx>, "setFull" | "onFenced"> & { membership: Membership };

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
    } else if (Number(batch.highWatermark) < (this.#owner?.offsets.next ?? 0)) {
      this.#drop("The partition's log is shorter than what was read from it.");
    } else this.#owner?.receive(batch);
  }

  /** Lets go of the partition, and says so in the database if that is still possible. */
  async release(): Promise<void> {
    this.#stop.abort();
    this.#owner?.abandon();
    this.#context.membership.setPaused(this.partition, false);
    await this.#confirming;
    if (this.#owner) await releasePartition(this.#context.core.database, this.#owner.ownership).catch(() => undefined);
  }

  async #own(): Promise<void> {
    const { core, settings } = this.#context;
    for (let failures = 0; !this.#stop.signal.aborted;) {
      try {
        if (this.#owner) await checkOwnership(core.database, this.#owner.ownership);
        else await this.#take();
        return;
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

  async #take(): Promise<void> {
    const { core, settings, membership } = this.#context;
    const takeover = await takePartition(core.database, settings.group, this.partition);
    const owner: Owner<Tx> = new Owner(
      {
        ...this.#context,
        setFull: (full) => membership.setPaused(this.partition, (this.#full = full)),
        onFenced: () => {
          if (this.#owner === owner) this.#drop("Another consumer took one of its partitions.");
        },
      },
      takeover,
    );
    this.#owner = owner;
    if (this.#stop.signal.aborted) owner.abandon();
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
