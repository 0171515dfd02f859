import { EventEmitter } from "node:events";
import type { Database } from "../database/database.js";

export interface OutboxRow {
  key: Buffer | null;
  value: Buffer | null;
  /** From `packHeaders`. */
  headers: Buffer;
}

/** Under a broker's default `message.max.bytes`, 1,048,588, with room for the batch's own header. */
export const MAX_EVENT_BYTES = 1_000_000;

/** The largest event for a topic with this `max.message.bytes`. */
export const eventLimit = (batchLimit = Infinity): number => Math.min(MAX_EVENT_BYTES, batchLimit - 200);

/** Keeps one statement's parameters to a size that the driver and the server handle without strain. */
const STATEMENT_BYTES = 8_000_000;

export const sizeOf = ({ key, value, headers }: OutboxRow): number =>
  (key?.length ?? 0) + (value?.length ?? 0) + headers.length;

/** Writes events in the caller's transaction, and tells the relays when that transaction has ended. */
export class Outbox<Tx> extends EventEmitter<{ committed: [topic: string] }> {
  readonly #database: Database<Tx>;
  /** For each topic being announced, the latest transaction that is still to be. */
  readonly #next = new Map<string, string | undefined>();
  readonly #announcing = new Set<Promise<void>>();

  constructor(database: Database<Tx>) {
    super();
    this.#database = database;
  }

  async add(tx: Tx, topic: string, rows: OutboxRow[]): Promise<void> {
    for (const part of inStatements(rows)) {
      const [added] = await this.#database.query<{ id: string }>(
        "SELECT lacre_streaming.publish($1, $2::bytea[], $3::bytea[], $4::bytea[]) AS id",
        [topic, part.map((row) => row.key), part.map((row) => row.value), part.map((row) => row.headers)],
        tx,
      );
      if (added) this.#announce(topic, added.id);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#announcing);
  }

  #announce(topic: string, transactionId: string): void {
    const underWay = this.#next.has(topic);
    this.#next.set(topic, transactionId);
    if (underWay) return;
    const announcing = this.#announceAll(topic).finally(() => this.#announcing.delete(announcing));
    this.#announcing.add(announcing);
  }

  async #announceAll(topic: string): Promise<void> {
    for (let id = this.#next.get(topic); id !== undefined; id = this.#next.get(topic)) {
      this.#next.set(topic, undefined);
      // This only saves time: relays also poll.
      await this.#database.query("SELECT lacre_streaming.announce($1, $2)", [topic, id]).catch(() => undefined);
      this.emit("committed", topic);
    }
    this.#next.delete(topic);
  }
}

function* inStatements(rows: OutboxRow[]): Generator<OutboxRow[]> {
  let [start, bytes] = [0, 0];
  for (const [index, row] of rows.entries()) {
    bytes += sizeOf(row);
    if (bytes < STATEMENT_BYTES && index < rows.length - 1) continue;
    yield rows.slice(start, index + 1);
    [start, bytes] = [index + 1, 0];
  }
}
