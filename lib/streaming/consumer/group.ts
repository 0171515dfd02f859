import { setTimeout as sleep } from "node:timers/promises";
import type { Core, Running } from "../core.js";
import { Membership, type TopicPartition } from "../kafka/membership.js";
import { Assignment, type GroupContext } from "./assignment.js";
import type { GroupSettings } from "./options.js";
import type { Verdict } from "./outcome.js";
import { Scheduler } from "./scheduler.js";

const COMMIT_MS = 200;
const POLL_MS = 500;
/** How long stopping waits for each of the database and Kafka. What they miss is delivered again. */
const STOP_PATIENCE_MS = 5_000;

const nameOf = ({ topic, partition }: TopicPartition): string => `${topic} ${partition}`;

const patiently = (work: Promise<unknown>): Promise<unknown> =>
  Promise.race([work, sleep(STOP_PATIENCE_MS, undefined, { ref: false })]);

/** This process's member of a consumer group. */
export class GroupMember<Tx> implements Running {
  readonly #context: GroupContext<Tx>;
  readonly #assignments = new Map<string, Assignment<Tx>>();
  #timers: NodeJS.Timeout[] = [];
  #confirming: Promise<unknown> | undefined;
  #committing: Promise<void> | undefined;
  #stopping: Promise<void> | undefined;

  constructor(core: Core<Tx>, settings: GroupSettings<Tx>) {
    this.#context = {
      core,
      settings,
      scheduler: new Scheduler(settings.concurrency),
      onVerdict: (verdict) => this.#noteVerdict(verdict),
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
    ];
    try {
      await membership.start();
      await this.#confirming;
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
    const assignments = (): Assignment<Tx>[] => [...this.#assignments.values()];
    const flush = (): Promise<unknown> => Promise.all(assignments().map(async ({ owner }) => owner?.parking.flush()));
    await scheduler.close();
    await patiently(flush());
    this.#timers.forEach(clearInterval);
    await patiently(
      this.#commit()
        .then(() => this.#commit())
        .then(flush),
    );
    await patiently(Promise.all(assignments().map((assignment) => assignment.release())));
    this.#assignments.clear();
    await membership.stop();
  }

  #assign(partitions: TopicPartition[]): void {
    const assigned = new Map(partitions.map((partition) => [nameOf(partition), partition]));
    for (const [name, assignment] of this.#assignments) {
      if (assigned.has(name)) continue;
      this.#assignments.delete(name);
      void assignment.release();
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

  #noteVerdict(verdict: Verdict): void {
    const { core, settings, scheduler } = this.#context;
    if ((verdict.kind === "unavailable") === scheduler.inOutage) return;
    if (verdict.kind === "unavailable") {
      scheduler.beginOutage();
      core.logger.warn({ group: settings.group, error: verdict.error }, "The group is paused by an outage");
    } else {
      scheduler.endOutage();
      core.logger.info({ group: settings.group }, "The outage is over");
    }
  }
}
