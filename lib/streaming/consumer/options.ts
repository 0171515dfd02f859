import type { Codec } from "../codecs/codec.js";

export interface Message<Value, Tx> {
  /** The same on every delivery. Of a record with no event id, it is made from its place in the topic. */
  id: string;
  topic: string;
  partition: number;
  offset: number;
  /** Null only if another producer wrote none. */
  key: string | null;
  /** For keys that are not text. */
  keyBytes: Buffer | null;
  /** A tombstone's is null, whatever the type says. */
  value: Value;
  headers: Record<string, string>;
  /** From 1 to `retry.attempts`. */
  attempt: number;
  /** Aborts at the attempt's deadline, and when the partition goes to another consumer. */
  readonly signal: AbortSignal;
  /**
   * Runs `work` in a transaction that commits once for this event and group. If an earlier delivery committed, `work`
   * is skipped and this resolves to undefined. It is the message's last write.
   */
  transaction: <Result>(work: (tx: Tx) => Promise<Result>) => Promise<Result | undefined>;
}

export interface RetryPolicy {
  attempts: number;
  firstDelayMs: number;
  maxDelayMs: number;
}

export interface ConsumeOptions<Value, Tx> {
  group: string;
  /** Returns anything when done, or `reject`, `postpone` or `unavailable`. Throws to be retried. */
  handler: (message: Message<Value, Tx>) => unknown;
  /** Runs once, in a transaction, for a dead message that an operator discards. */
  onDiscard?: (message: Pick<Message<Value, Tx>, "id" | "topic" | "key" | "headers">, tx: Tx) => Promise<unknown>;
  /** Messages in flight in this process. Default 64. */
  concurrency?: number;
  /** Each attempt's deadline. Default 30 s. */
  timeoutMs?: number;
  /** Default: 5 attempts, 1 s apart at first and at most 60 s. */
  retry?: Partial<RetryPolicy>;
  /** With "none", a failing message holds up no other, even of its own key. Default "key". */
  ordering?: "key" | "none";
  /** How long the group waits for a silent consumer before it takes its partitions. Default 10 s. */
  sessionTimeoutMs?: number;
}

export interface GroupSettings<Tx> extends Required<Omit<ConsumeOptions<unknown, Tx>, "retry" | "onDiscard">> {
  retry: RetryPolicy;
  onDiscard: ConsumeOptions<unknown, Tx>["onDiscard"];
  codecs: Map<string, Codec<unknown>>;
}

export function withDefaults<Tx>(
  options: ConsumeOptions<unknown, Tx>,
  codecs: Map<string, Codec<unknown>>,
): GroupSettings<Tx> {
  const { group, handler, onDiscard, ordering = "key" } = options;
  const { concurrency = 64, timeoutMs = 30_000, sessionTimeoutMs = 10_000 } = options;
  const { attempts = 5, firstDelayMs = 1_000, maxDelayMs = Math.max(60_000, firstDelayMs) } = options.retry ?? {};
  if (!/^[\w.-]+$/.test(group ?? "")) {
    throw new TypeError("group must be letters, digits, dots, dashes and underscores: it names a dead-letter topic.");
  }
  if (typeof handler !== "function") throw new TypeError("handler must be a function.");
  for (const [name, value] of Object.entries({ concurrency, timeoutMs, sessionTimeoutMs, attempts })) {
    if (!(value >= 1)) throw new RangeError(`${name} must be at least 1.`);
  }
  for (const [name, value] of Object.entries({ firstDelayMs, maxDelayMs })) {
    if (!(value >= 0 && Number.isFinite(value))) throw new RangeError(`${name} must be zero or more.`);
  }
  const retry = { attempts, firstDelayMs, maxDelayMs };
  return { group, handler, onDiscard, concurrency, timeoutMs, sessionTimeoutMs, ordering, retry, codecs };
}
