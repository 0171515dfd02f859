import { outageDelay, pause } from "../backoff.js";
import type { Core } from "../core.js";
import { causeOf } from "../dead-letters/cause.js";
import { deadLetterCopy, deadLetterTopic } from "../dead-letters/copy.js";
import { asBuffer, bytesOf, packHeaders, unpackHeaders } from "../headers.js";
import { describeError } from "../logger.js";
import { type Delivery, tenantOf } from "./delivery.js";
import { Leases } from "./leases.js";
import { isFenced, type Ownership, type Takeover } from "./ownership.js";
import { type Change, forgiven } from "./setback.js";

export interface ParkingEvents {
  /** These are safe in the database, so their offsets may be committed. */
  onStored(deliveries: Delivery[]): void;
  /** It is this parked message's turn. */
  onDue(delivery: Delivery): void;
  onFenced(): void;
}

interface Update {
  delivery: Delivery;
  change: Change;
  written?: () => void;
}

interface ParkedRow {
  offset: number;
  lane: string;
  event_id: string;
  key: Uint8Array | null;
  value: Uint8Array | null;
  headers: Uint8Array;
  state: string;
  attempts: number;
  suspect: boolean;
}

const SETTLE = `
  SELECT "offset"::float8, lane, event_id, key, value, headers, state, attempts, suspect
  FROM lacre_streaming.settle($1::int, $2::int, $3::bigint, $4::bigint[], $5::int,
    $6::text::jsonb, $7::bytea[], $8::bytea[], $9::bytea[], $10::text::jsonb) ORDER BY 1`;

const WRITE_ROWS = 2_000;
const WRITE_BYTES = 8_000_000;

/**
 * A partition's parked messages. Only the partition's owner changes them, one write at a time, each carrying all that
 * gathered during the last. So whether a key is held is known in memory, and cannot change behind the owner's back.
 */
export class Parking<Tx> {
  readonly #core: Core<Tx>;
  readonly #group: string;
  readonly #ownership: Ownership;
  readonly #events: ParkingEvents;
  readonly #maxLeased: number;
  readonly #stop = new AbortController();
  /** Each held lane's unfinished rows, those not yet written included. */
  readonly #held = new Map<string, number>();
  /** Each lane's highest offset parked before this owner. Kafka replays those, and they must not come back. */
  readonly #replayed = new Map<string, number>();
  readonly #lastReplayed: number;
  readonly #leased = new Leases();
  #parks: Delivery[] = [];
  #updates: Update[] = [];
  #committed = 0;
  /** The highest offset whose row may be done and still be in the table. */
  #lastToPrune: number;
  #leasing = true;
  #wanted = false;
  #writing: Promise<void> | undefined;

  constructor(core: Core<Tx>, group: string, takeover: Takeover, maxLeased: number, events: ParkingEvents) {
    this.#core = core;
    this.#group = group;
    this.#ownership = takeover.ownership;
    this.#maxLeased = maxLeased;
    this.#events = events;
    let last = -1;
    for (const { lane, unfinished, highest } of takeover.lanes) {
      if (unfinished > 0) this.#held.set(lane, unfinished);
      this.#replayed.set(lane, highest);
      last = Math.max(last, highest);
    }
    this.#lastReplayed = last;
    // The first commit also has the count of crashes to clear.
    this.#lastToPrune = Math.max(last, takeover.crashes > 0 ? 0 : -1);
  }

  holds(lane: string): boolean {
    return this.#held.size > 0 && this.#held.has(lane);
  }

  /** Whether an earlier owner parked this record, or finished it before parking a later one of its key. */
  hasSeen({ lane, offset }: Delivery): boolean {
    if (offset <= this.#lastReplayed) return offset <= (this.#replayed.get(lane) ?? -1);
    if (this.#replayed.size > 0) this.#replayed.clear();
    return false;
  }

  /** Parks a message behind the others of its key. With `leased`, the caller goes on handling it. */
  park(delivery: Delivery, leased: boolean): void {
    delivery.parked = true;
    this.#held.set(delivery.lane, (this.#held.get(delivery.lane) ?? 0) + 1);
    if (leased) this.#leased.add(delivery);
    this.#parks.push(delivery);
    this.#write();
  }

  /** Records how a leased message's attempt went. */
  update(delivery: Delivery, change: Change, written?: () => void): void {
    if (this.#stop.signal.aborted) return written?.();
    this.#updates.push({ delivery, change, written });
    this.#write();
  }

  /** Gives back a message that was leased behind one that has now failed. */
  giveBack(delivery: Delivery): void {
    this.update(delivery, { state: "waiting", attempts: delivery.attempts });
  }

  /** Looks for messages that have come due, or that an operator redrove or discarded. */
  readonly poll = (): void => {
    if (this.#held.size > 0 && this.#leasing) this.#write();
  };

  committed(offset: number): void {
    this.#committed = offset;
    if (this.#lastToPrune >= 0) this.#write();
  }

  /** Leases nothing more, and resolves when all is written or `abandon` is called. */
  async flush(): Promise<void> {
    this.#leasing = false;
    await this.#writing;
  }

  abandon(): void {
    this.#stop.abort();
    for (const { written } of this.#updates.splice(0)) written?.();
  }

  #write(): void {
    this.#wanted = true;
    this.#writing ??= this.#keepWriting();
  }

  async #keepWriting(): Promise<void> {
    // Lets the rest of the batch or of the turn gather first.
    await new Promise(setImmediate);
    while (this.#wanted && !this.#stop.signal.aborted) {
      const parks = this.#takeParks();
      // An update may be about a row that is still to be parked.
      const pending = new Set(this.#parks);
      const updates = this.#updates.filter(({ delivery }) => !pending.has(delivery));
      this.#updates = this.#updates.filter(({ delivery }) => pending.has(delivery));
      this.#wanted = this.#parks.length > 0;
      const due = await this.#settleUntilWritten(parks, updates);
      if (due) this.#apply(parks, updates, due);
      for (const { written } of updates) written?.();
      await new Promise(setImmediate);
    }
    this.#writing = undefined;
  }

  #takeParks(): Delivery[] {
    let bytes = 0;
    const full = this.#parks.findIndex((each, index) => index === WRITE_ROWS || (bytes += bytesOf(each)) > WRITE_BYTES);
    return this.#parks.splice(0, full < 0 ? Infinity : Math.max(full, 1));
  }

  async #settleUntilWritten(parks: Delivery[], updates: Update[]): Promise<ParkedRow[] | undefined> {
    for (let failures = 0; !this.#stop.signal.aborted;) {
      try {
        return await this.#settle(parks, updates, failures > 0);
      } catch (error) {
        if (isFenced(error)) {
          this.#events.onFenced();
          break;
        }
        if (failures === 0) {
          this.#core.logger.warn({ group: this.#group, error: describeError(error) }, "Cannot reach parked messages");
        }
        await pause(outageDelay(++failures), this.#stop.signal);
        for (const update of [...updates, ...this.#updates]) update.change = forgiven(update.change);
      }
    }
    return undefined;
  }

  async #settle(parks: Delivery[], updates: Update[], repeated: boolean): Promise<ParkedRow[]> {
    const { database, outbox } = this.#core;
    const { id, epoch, topic } = this.#ownership;
    const ending = updates.filter(({ change }) => !change.running).map(({ delivery }) => delivery);
    const committed = this.#committed;
    const parameters = [
      id,
      epoch,
      committed,
      repeated ? this.#leased.offsets : null,
      this.#leasing ? Math.max(0, this.#maxLeased - this.#leased.lanesWithout(ending)) : 0,
      JSON.stringify(
        parks.map((delivery) => {
          const { offset, lane, eventId, suspect } = delivery;
          return { offset, lane, eventId, tenant: tenantOf(delivery), suspect, leased: this.#leased.has(delivery) };
        }),
      ),
      parks.map((delivery) => delivery.key),
      parks.map((delivery) => delivery.value),
      parks.map((delivery) => packHeaders(delivery.headers)),
      JSON.stringify(
        updates.map(({ delivery: { offset, lane, key }, change }) => ({
          offset,
          lane,
          running: false,
          ...change,
          cause: change.error === undefined ? undefined : causeOf(change.error, key),
        })),
      ),
    ];
    const copies = updates
      .filter(({ change }) => change.state === "dead")
      .map(({ delivery, change: { attempts, error = "" } }) =>
        deadLetterCopy(delivery, this.#ownership, { group: this.#group, attempts, error }),
      );

    const due = await (copies.length === 0
      ? database.query<ParkedRow>(SETTLE, parameters)
      : database.transaction(async (tx) => {
          const rows = await database.query<ParkedRow>(SETTLE, parameters, tx);
          await outbox.add(tx, deadLetterTopic(topic, this.#group), copies);
          return rows;
        }));
    if (committed > this.#lastToPrune) this.#lastToPrune = -1;
    return due;
  }

  #apply(parks: Delivery[], updates: Update[], due: ParkedRow[]): void {
    for (const { delivery, change } of updates) {
      if (!change.running) this.#leased.delete(delivery);
      if (change.state === "done") this.#finish(delivery);
      else if (change.dueInMs !== undefined && change.dueInMs < 1_000 && !change.running) {
        setTimeout(this.poll, Math.max(0, change.dueInMs) + 1).unref();
      }
    }
    if (this.#stop.signal.aborted) return;
    this.#events.onStored(parks);
    for (const delivery of due.map(deliveryOfRow)) {
      this.#leased.add(delivery);
      this.#events.onDue(delivery);
    }
  }

  #finish({ lane, offset }: Delivery): void {
    const left = (this.#held.get(lane) ?? 1) - 1;
    if (left > 0) this.#held.set(lane, left);
    else this.#held.delete(lane);
    this.#lastToPrune = Math.max(this.#lastToPrune, offset);
    if (offset < this.#committed && this.#held.size === 0) this.#wanted = true;
  }
}

function deliveryOfRow(row: ParkedRow): Delivery {
  return {
    offset: row.offset,
    lane: row.lane,
    eventId: row.event_id,
    key: asBuffer(row.key),
    value: asBuffer(row.value),
    headers: unpackHeaders(row.headers),
    attempts: row.attempts,
    parked: true,
    suspect: row.suspect,
    discarded: row.state === "discarded",
  };
}
