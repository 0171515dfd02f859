import { pause } from "../backoff.js";
import type { Core } from "../core.js";
import { logSpans } from "../kafka/admin.js";
import { describeError } from "../logger.js";
import type { Ownership } from "./ownership.js";

const EVERY_MS = 3_600_000;
const ROWS_AT_ONCE = 10_000;

/** Deletes the inbox rows of events that Kafka no longer has, for the partitions that this consumer owns. */
export class Pruner<Tx> {
  readonly #core: Core<Tx>;
  readonly #group: string;
  readonly #owned: () => Ownership[];
  readonly #stop = new AbortController();
  #pruning: Promise<void> | undefined;

  constructor(core: Core<Tx>, group: string, owned: () => Ownership[]) {
    this.#core = core;
    this.#group = group;
    this.#owned = owned;
  }

  start(): void {
    this.#pruning = this.#keepPruning();
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#pruning;
  }

  async #keepPruning(): Promise<void> {
    while (!this.#stop.signal.aborted) {
      await this.#prune(this.#owned()).catch((error: unknown) => {
        this.#core.logger.warn({ group: this.#group, error: describeError(error) }, "Cannot prune the inbox now");
      });
      await pause(EVERY_MS, this.#stop.signal);
    }
  }

  async #prune(owned: Ownership[]): Promise<void> {
    const { kafka, database } = this.#core;
    for (const { topic, partition, start, end } of await logSpans(kafka, [
      ...new Set(owned.map((each) => each.topic)),
    ])) {
      const id = owned.find((each) => each.topic === topic && each.partition === partition)?.id;
      for (let more = id !== undefined; more && !this.#stop.signal.aborted;) {
        const [pruned] = await database.query<{ rows: number }>(
          "SELECT lacre_streaming.prune_inbox($1::int, $2::bigint, $3::bigint, $4::int) AS rows",
          [id, start, end, ROWS_AT_ONCE],
        );
        more = pruned?.rows === ROWS_AT_ONCE;
      }
    }
  }
}
