import { RegistryUnavailable } from "../codecs/registry.js";
import { type Database, isDatabaseOutage, WorkAbandoned } from "../database/database.js";
import { headersAsText } from "../headers.js";
import { describeError } from "../logger.js";
import type { Delivery } from "./delivery.js";
import type { GroupSettings, Message } from "./options.js";
import { Outcome, type Verdict } from "./outcome.js";
import { isFenced, type Ownership } from "./ownership.js";

/** A transaction left idle this long is ended by the server. It is how long a frozen consumer can hold its locks. */
const IDLE_TRANSACTION_MS = 15_000;

const DONE: Verdict = { kind: "done" };

export interface AttemptContext<Tx> {
  database: Database<Tx>;
  settings: GroupSettings<Tx>;
  ownership: Ownership;
  onFenced(): void;
}

/** One call of the handler. Its deadline is kept from outside, because a timer for each message would show in throughput. */
export class Attempt<Tx> {
  /** Set by the first sweep that sees it running. */
  deadline: number | undefined;
  readonly #context: AttemptContext<Tx>;
  readonly #delivery: Delivery;
  #settle: (verdict: Verdict) => void = () => undefined;
  #abort: AbortController | undefined;
  #aborted: Error | undefined;
  #abandonWork: ((error: WorkAbandoned) => void) | undefined;
  #ended = false;
  #transaction: Promise<unknown> | undefined;
  #outage: string | undefined;

  constructor(context: AttemptContext<Tx>, delivery: Delivery) {
    this.#context = context;
    this.#delivery = delivery;
  }

  /** Never rejects. */
  run(): Promise<Verdict> {
    return new Promise((resolve) => {
      this.#settle = resolve;
      void this.#handle().then(resolve);
    });
  }

  /** Ends the attempt as failed, now. The handler may run on, but can no longer commit. */
  abort(reason: Error): void {
    this.#aborted ??= reason;
    this.#abort?.abort(reason);
    this.#abandonWork?.(new WorkAbandoned(reason.message));
    this.#settle({ kind: "failed", error: reason.message });
  }

  get signal(): AbortSignal {
    this.#abort ??= new AbortController();
    if (this.#aborted) this.#abort.abort(this.#aborted);
    return this.#abort.signal;
  }

  async #handle(): Promise<Verdict> {
    const { settings, ownership } = this.#context;
    const { value: bytes, discarded } = this.#delivery;
    let value: unknown = null;
    try {
      if (bytes && !discarded) value = settings.codecs.get(ownership.topic)?.decode(bytes);
      if (value instanceof Promise) value = await value;
    } catch (error) {
      if (error instanceof RegistryUnavailable) return { kind: "unavailable", error: describeError(error) };
      return { kind: "rejected", error: `Cannot decode: ${describeError(error)}` };
    }

    const message = new DeliveredMessage(this, this.#delivery, ownership, value);
    try {
      const returned: unknown = await (discarded
        ? message.transaction(async (tx) => settings.onDiscard?.(message, tx))
        : settings.handler(message));
      if (returned instanceof Outcome) {
        if (returned.verdict.kind === "postponed" && this.#transaction) {
          throw new Error("postpone was returned after message.transaction, which must be the message's last step.");
        }
        return returned.verdict;
      }
      // A handler that forgot to await its transaction, or caught its failure, is not done.
      if (this.#transaction) await this.#transaction;
      return DONE;
    } catch (error) {
      if (error instanceof Outcome) return error.verdict;
      if (this.#outage) return { kind: "unavailable", error: this.#outage };
      return {
        kind: isDatabaseOutage(error) && !this.#transaction ? "unavailable" : "failed",
        error: describeError(error),
      };
    } finally {
      this.#ended = true;
    }
  }

  transaction<Result>(work: (tx: Tx) => Promise<Result>): Promise<Result | undefined> {
    if (this.#transaction) return Promise.reject(new Error("message.transaction can be called only once."));
    const transaction = this.#transact(work);
    this.#transaction = transaction;
    transaction.catch(() => undefined);
    return transaction;
  }

  async #transact<Result>(work: (tx: Tx) => Promise<Result>): Promise<Result | undefined> {
    const { database, settings, ownership } = this.#context;
    let claimedAt: number | undefined;
    try {
      return await database.transaction(async (tx) => {
        const [claim] = await database.query<{ first: boolean }>(
          "SELECT lacre_streaming.claim($1::int, $2::int, $3::int, $4, $5) AS first",
          [ownership.id, ownership.epoch, IDLE_TRANSACTION_MS, settings.group, this.#delivery.eventId],
          tx,
        );
        claimedAt = Date.now();
        this.#checkLive();
        if (!claim?.first) return undefined;
        // Work that never ends would otherwise keep its connection, and its locks from the next attempt.
        const result = await new Promise<Result>((resolve, reject) => {
          this.#abandonWork = reject;
          Promise.resolve(work(tx)).then(resolve, reject);
        });
        this.#checkLive();
        return result;
      });
    } catch (error) {
      if (isFenced(error)) this.#context.onFenced();
      // A connection lost after that long was more likely ended for idling, which is the handler's doing.
      else if (claimedAt === undefined || (isDatabaseOutage(error) && Date.now() - claimedAt < IDLE_TRANSACTION_MS)) {
        this.#outage = describeError(error);
      }
      throw error;
    }
  }

  #checkLive(): void {
    if (this.#aborted) throw this.#aborted;
    if (this.#ended) throw new Error("The handler ended before its transaction did.");
  }
}

class DeliveredMessage<Tx> implements Message<unknown, Tx> {
  readonly id: string;
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  readonly key: string | null;
  readonly keyBytes: Buffer | null;
  readonly value: unknown;
  readonly headers: Record<string, string>;
  readonly attempt: number;
  readonly transaction: Message<unknown, Tx>["transaction"];
  readonly #source: Attempt<Tx>;

  constructor(source: Attempt<Tx>, delivery: Delivery, { topic, partition }: Ownership, value: unknown) {
    this.#source = source;
    this.id = delivery.eventId;
    this.topic = topic;
    this.partition = partition;
    this.offset = delivery.offset;
    this.key = delivery.key?.toString() ?? null;
    this.keyBytes = delivery.key;
    this.value = value;
    this.headers = headersAsText(delivery.headers);
    this.attempt = delivery.attempts + 1;
    this.transaction = (work) => source.transaction(work);
  }

  get signal(): AbortSignal {
    return this.#source.signal;
  }
}
