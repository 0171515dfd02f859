import { within } from "../backoff.js";
import type { Core, Running } from "../core.js";
import { Membership, type TopicPartition } from "../kafka/membership.js";
import { Assignment, type GroupContext, PATIENCE_MS, WIND_DOWN_MS } from "./assignment.js";
import { CheckIn, type Owned } from "./check-in.js";
import type { GroupSettings } from "./options.js";
import { Pruner } from "./pruner.js";
import { Scheduler } from "./scheduler.js";

const COMMIT_MS = 200;
const POLL_MS = 500;

const nameOf = ({ topic, partition }: TopicPartition): string => `${topic} ${partition}`;

/** This process's member of a consumer group. */
export class GroupMember<Tx> implements Running {
  readonly #context: GroupContext<Tx>;
  readonly #assignments = new Map<string, Assignment<Tx>>();
  readonly #leaving = new Set<Promise<void>>();
  readonly #checkIn: CheckIn<Tx>;
  readonly #pruner: Pruner<Tx>;
  #timers: NodeJS.Timeout[] = [];
  #confirming: Promise<unknown> | undefined;
  #committing: Promise<void> | undefined;
  #stopping: Promise<void> | undefined;

  constructor(core: Core<Tx>, settings: GroupSettings<Tx>) {
    const scheduler = new Scheduler(settings.concurrency);
    const owned = (): Owned[] =>
      [...this.#assignments.values()].flatMap(({ owner, committed }) =>
        owner ? { ...owner.ownership, committed } : [],
      );
    this.#checkIn = new CheckIn(core, settings.group, scheduler, owned);
    this.#pruner = new Pruner(core, settings.group, owned);
    this.#context = {
      core,
      settings,
      scheduler,
      onVerdict: (verdict) => this.#checkIn.note(verdict),
      partitionCount: () => this.#assignments.size,
      membership: new Membership(core.kafka, {
        group: settings.group,
        topics: [...settings.codecs.keys()],
        sessionTimeoutMs: settings.sessionTimeoutMs,
        logger: core.logger,
        onAssigned: (partitions) => this.#assign(partitions),
        onBatch: (batch) => this.#assignments.get(nameOf(batch))?.receive(batch),
      }),
    };
  }

  async start(): Promise<void> {
    const { membership, settings } = this.#context;
    const sweepMs = Math.min(100, Math.max(10, settings.timeoutMs / 10));
    this.#timers = [
      setInterval(() => this.#assignments.forEach(({ owner }) => owner?.sweep(performance.now())), sweepMs),
      setInterval(() => this.#assignments.forEach(({ owner }) => owner?.parking.poll()), POLL_MS),
      setInterval(() => void this.#commit(), COMMIT_MS),
      setInterval(() => void this.#checkIn.run(), POLL_MS),
    ];
    try {
      await this.#checkIn.run();
      await membership.start();
      await this.#confirming;
      this.#pruner.start();
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  stop(): Promise<void> {
    return (this.#stopping ??= this.#drain());
  }

  async #drain(): Promise<void> {
    const { scheduler, membership } = this.#context;
    const onEach = (step: (assignment: Assignment<Tx>) => unknown): Promise<unknown> =>
      Promise.all([...this.#assignments.values()].map(step));
    await scheduler.close();
    await onEach((assignment) => assignment.windDown(0));
    this.#timers.forEach(clearInterval);
    // The first may be one that was already under way.
    const committing = this.#commit().then(() => this.#commit());
    await within(
      PATIENCE_MS,
      committing.then(() => onEach(({ owner }) => owner?.parking.flush())),
    );
    await Promise.all([onEach((assignment) => assignment.release()), ...this.#leaving]);
    this.#assignments.clear();
    await Promise.all([membership.stop(), within(PATIENCE_MS, this.#pruner.stop())]);
  }

  #assign(partitions: TopicPartition[]): void {
    const assigned = new Map(partitions.map((partition) => [nameOf(partition), partition]));
    for (const [name, assignment] of this.#assignments) {
      if (assigned.has(name)) continue;
      this.#assignments.delete(name);
      const leaving = assignment.windDown(WIND_DOWN_MS).then(() => assignment.release());
      this.#leaving.add(leaving);
      void leaving.then(() => this.#leaving.delete(leaving));
    }
    if (this.#stopping) return;
    this.#confirming = Promise.all(
      [...assigned].map(([name, partition]) => {
        const assignment = this.#assignments.get(name) ?? new Assignment(this.#context, partition);
        this.#assignments.set(name, assignment);
        return assignment.confirm();
      }),
    );
  }

  #commit(): Promise<void> {
    return (this.#committing ??= this.#commitFinished().finally(() => (this.#committing = undefined)));
  }

  async #commitFinished(): Promise<void> {
    const moved = [...this.#assignments.values()].flatMap((assignment) => {
      const { owner } = assignment;
      const offset = owner?.offsets.committable ?? 0;
      return owner && offset > assignment.committed ? [{ assignment, owner, offset }] : [];
    });
    if (moved.length === 0) return;
    try {
      await this.#context.membership.commit(
        moved.map(({ assignment, offset }) => ({ ...assignment.partition, offset })),
      );
    } catch {
      // A rebalance or an outage. The next tick tries again, and until then a crash only repeats more.
      return;
    }
    for (const { assignment, owner, offset } of moved) {
      if (assignment.owner !== owner) continue;
      assignment.committed = offset;
      owner.parking.committed(offset);
    }
  }
}
