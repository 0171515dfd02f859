import type { Core } from "../core.js";
import type { Verdict } from "./outcome.js";
import type { Ownership } from "./ownership.js";
import type { Scheduler } from "./scheduler.js";

export type Owned = Ownership & { committed: number };

/** What holds a whole group up: an outage, which it tells operators of, and a pause, which it hears of from them. */
export class CheckIn<Tx> {
  readonly #core: Core<Tx>;
  readonly #group: string;
  readonly #scheduler: Scheduler;
  readonly #owned: () => Owned[];
  #paused = false;
  #outage: string | null = null;
  #running: Promise<void> | undefined;

  constructor(core: Core<Tx>, group: string, scheduler: Scheduler, owned: () => Owned[]) {
    this.#core = core;
    this.#group = group;
    this.#scheduler = scheduler;
    this.#owned = owned;
  }

  note(verdict: Verdict): void {
    if ((verdict.kind === "unavailable") === (this.#outage !== null)) return;
    const { logger } = this.#core;
    if (verdict.kind === "unavailable") {
      this.#outage = verdict.error;
      this.#scheduler.beginOutage();
      logger.warn({ group: this.#group, error: verdict.error }, "The group is paused by an outage");
    } else {
      this.#outage = null;
      this.#scheduler.endOutage();
      logger.info({ group: this.#group }, "The outage is over");
    }
  }

  /** Never rejects: while the database is away, the group stays as it was. */
  run(): Promise<void> {
    return (this.#running ??= this.#exchange()
      .catch(() => undefined)
      .finally(() => (this.#running = undefined)));
  }

  async #exchange(): Promise<void> {
    const [{ paused } = { paused: false }] = await this.#core.database.query<{ paused: boolean }>(
      "SELECT lacre_streaming.check_in($1, $2::text::jsonb, $3, $4) AS paused",
      [this.#group, JSON.stringify(this.#owned()), this.#paused, this.#outage],
    );
    if (paused === this.#paused) return;
    this.#scheduler.setPaused((this.#paused = paused));
    this.#core.logger.info({ group: this.#group }, paused ? "An operator paused the group" : "The group is resumed");
    await this.#exchange();
  }
}
