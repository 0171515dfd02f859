import type { Registry } from "../codecs/registry.js";
import type { ActionFilter } from "../dead-letters/inspect.js";
import { readPayload } from "../dead-letters/payload.js";
import type { Action, CauseSummary, DeadLetter, DeadLetterDetail, DeadLetterFilter } from "../dead-letters/types.js";
import { EVENT_ID_HEADER } from "../headers.js";
import { type LogSpan, logSpans, missingTopics } from "../kafka/admin.js";
import type { Kafka } from "../kafka/client.js";
import { scan } from "../kafka/scan.js";
import { readableHeaders } from "./dialects.js";
import { Ledger, ledgerKey } from "./ledger.js";
import { type ForeignLetter, foreignLetterOf, matcherOf, summarize } from "./letters.js";
import { type ForeignDecided, type ForeignDecision, run, type Source } from "./run.js";

export interface ForeignOptions {
  /** The header that names each record's topic, for a framework other than Spring Kafka and Kafka Connect. */
  originHeader?: string;
}

/** Another framework's dead-letter topic. Its letters are the records that its ledger does not list, with ids `partition:offset`. */
export class ForeignDeadLetters {
  readonly #source: Source;
  readonly #topic: string;
  readonly #registry: Registry | undefined;

  constructor(kafka: Kafka, topic: string, { originHeader }: ForeignOptions = {}, registry?: Registry) {
    this.#topic = topic;
    this.#registry = registry;
    this.#source = {
      kafka,
      originHeader,
      ledger: new Ledger(kafka, topic),
      spans: () => this.#spans(),
      read: (spans, handled, filter) => this.#read(spans, handled, filter),
    };
  }

  async list(filter: DeadLetterFilter = {}): Promise<DeadLetter[]> {
    const letters: DeadLetter[] = [];
    for await (const { letter } of this.#current(filter)) letters.push(letter);
    return letters;
  }

  async stats({ limit, ...filter }: DeadLetterFilter = {}): Promise<CauseSummary[]> {
    return (await summarize(this.#current(filter))).slice(0, limit);
  }

  async show(id: string): Promise<DeadLetterDetail | undefined> {
    for await (const { letter, obituary, record } of this.#current({ ids: [id] })) {
      const headers = readableHeaders(record.headers ?? {});
      return {
        ...letter,
        partition: obituary.partition,
        offset: obituary.offset,
        eventId: headers[EVENT_ID_HEADER] ?? null,
        headers,
        ...(await readPayload(record.value, { format: "auto" }, this.#registry)),
        errors: [{ attempt: null, at: letter.deadAt, error: letter.error }],
        behind: [],
        actions: [],
      };
    }
    return undefined;
  }

  /** Newest first. */
  async history({ ids, group, topic, since, until, limit }: ActionFilter = {}): Promise<Action[]> {
    const actions: Action[] = [];
    for await (const [key, entry] of this.#source.ledger.entries()) {
      const [at, [id = ""]] = [new Date(entry.at), key.split("@")];
      if ((ids && !ids.includes(id)) || (group && group !== entry.group) || (topic && topic !== entry.topic)) continue;
      if ((since && at < since) || (until && at >= until)) continue;
      actions.push({ ...entry, at, id, eventId: null, error: null, corrected: false });
    }
    return actions.reverse().slice(0, limit);
  }

  /** Sends records back with their key and bytes. Every group on their topic gets them. */
  redrive(decision: ForeignDecision): Promise<ForeignDecided> {
    return run(this.#source, "redrive", decision);
  }

  /** Marks records as dealt with. They stay in the topic for as long as Kafka keeps them. */
  discard(decision: ForeignDecision & { reason: string }): Promise<ForeignDecided> {
    return run(this.#source, "discard", decision);
  }

  async #spans(): Promise<LogSpan[]> {
    const { kafka } = this.#source;
    if ((await missingTopics(kafka, [this.#topic])).length > 0) throw new Error(`Kafka has no topic ${this.#topic}.`);
    return logSpans(kafka, [this.#topic]);
  }

  async *#current(filter: DeadLetterFilter): AsyncGenerator<ForeignLetter> {
    yield* this.#read(await this.#spans(), await this.#source.ledger.keys(), filter);
  }

  async *#read(spans: LogSpan[], handled: Set<string>, filter: DeadLetterFilter): AsyncGenerator<ForeignLetter> {
    const matches = matcherOf(filter);
    let left = Math.min(filter.limit ?? Infinity, filter.ids?.length ?? Infinity);
    if (left === 0) return;
    for await (const record of scan(this.#source.kafka, spans)) {
      if (handled.has(ledgerKey(record))) continue;
      const found = foreignLetterOf(record, this.#source.originHeader);
      if (!matches(found)) continue;
      yield found;
      if (--left === 0) return;
    }
  }
}
