import type { Encoding } from "../codecs/codec.js";
import type { Registry } from "../codecs/registry.js";
import type { Database } from "../database/database.js";
import { asBuffer, headersAsText, unpackHeaders } from "../headers.js";
import { awaitOutcomes, decide, type Outcomes, type Query } from "./decide.js";
import { checkDecision } from "./filter.js";
import { type ActionFilter, findLetter, listActions, listIds, listLetters, summarize } from "./inspect.js";
import { Pace } from "./pace.js";
import { InvalidPayload, readPayload, writePayload } from "./payload.js";
import type {
  Action,
  CauseSummary,
  DeadLetter,
  DeadLetterDetail,
  DeadLetterFilter,
  Decided,
  Decision,
} from "./types.js";

export interface Redrive extends Decision {
  /** Resolves only when each message has gone through or died again. */
  wait?: boolean;
  /** For one message, what to deliver in place of its value: JSON text on an Avro or JSON topic, else the bytes. */
  payload?: Uint8Array | string;
}

const UNKNOWN: Encoding = { format: "bytes" };

/** Dead messages. Redrive and discard only change a row's state; the group that failed does the rest, in key order. */
export class DeadLetters<Tx> {
  readonly #database: Database<Tx>;
  readonly #registry: Registry | undefined;
  readonly #tx: Tx | undefined;
  readonly #query: Query;

  /** With no registry, it asks the one that each group used, without credentials. */
  constructor(database: Database<Tx>, registry?: Registry, tx?: Tx) {
    this.#database = database;
    this.#registry = registry;
    this.#tx = tx;
    this.#query = (sql, parameters) => database.query(sql, parameters, tx);
  }

  /** The same, inside a transaction of the caller's. There a rate is kept by scheduling the messages, not by waiting. */
  within(tx: Tx): DeadLetters<Tx> {
    return new DeadLetters(this.#database, this.#registry, tx);
  }

  /** In the order of their ids, from the one `after` on. */
  list(filter: DeadLetterFilter & { after?: string } = {}): Promise<DeadLetter[]> {
    return listLetters(this.#query, filter);
  }

  /** Like errors together, the commonest first. */
  stats(filter: DeadLetterFilter = {}): Promise<CauseSummary[]> {
    return summarize(this.#query, filter);
  }

  async show(id: string, filter: DeadLetterFilter = {}): Promise<DeadLetterDetail | undefined> {
    const found = await findLetter(this.#query, { ...filter, ids: [id] });
    if (!found) return undefined;
    const { letter, partition, offset, eventId, value, headers, encoding, errors, behind } = found;
    return {
      ...letter,
      partition,
      offset: offset < 0 ? null : offset,
      eventId,
      headers: headersAsText(unpackHeaders(headers)),
      ...(await readPayload(asBuffer(value), encoding ?? UNKNOWN, this.#registry)),
      errors: errors.map(({ attempt, at, error }) => ({ attempt, at: new Date(at), error })),
      behind: behind.map(({ eventId, parkedAt }) => ({ eventId, parkedAt: new Date(parkedAt) })),
      actions: await this.history({ ids: [id] }),
    };
  }

  /** Who redrove, discarded, paused or resumed what, and why. Newest first. */
  history(filter: ActionFilter = {}): Promise<Action[]> {
    return listActions(this.#query, filter);
  }

  /** Gives the messages their attempts back. It takes those that are dead when it begins, each once. */
  async redrive(redrive: Redrive): Promise<Decided & Partial<Outcomes>> {
    const { done, decided } = await this.#decide("redrive", redrive);
    if (!redrive.wait || redrive.dryRun) return decided;
    const outcomes = await awaitOutcomes(this.#query, done, redrive);
    const ended = outcomes.succeeded + outcomes.deadAgain === done.length;
    return { ...decided, ...outcomes, ...(!ended && { interrupted: true }) };
  }

  /** Gives up on the messages for good, and frees their keys. */
  async discard(decision: Decision & { reason: string }): Promise<Decided> {
    return (await this.#decide("discard", { ...decision, payload: undefined })).decided;
  }

  async #decide(action: "redrive" | "discard", decision: Redrive): Promise<{ decided: Decided; done: string[] }> {
    checkDecision(action, decision);
    const matching = await listIds(this.#query, { ...decision, limit: decision.ids ? undefined : decision.limit });
    const found = new Set(matching);
    const missing = decision.ids?.filter((id) => !found.has(String(id))) ?? [];
    const result = missing.length > 0 ? { missing } : {};
    const ids = matching.slice(0, decision.limit);
    const value = await this.#correction(ids, decision.payload);
    if (decision.dryRun) return { decided: { count: ids.length, ...result }, done: [] };

    const done: string[] = [];
    const pace = new Pace(decision);
    const size = this.#tx ? ids.length : pace.batch;
    for (let start = 0; start < ids.length; start += size) {
      const batch = ids.slice(start, start + size);
      if (!(await pace.turn(batch.length)))
        return { decided: { count: done.length, ...result, interrupted: true }, done };
      for (const id of await decide(this.#query, action, batch, decision, value)) done.push(id);
      decision.onProgress?.({ step: "deciding", done: start + batch.length, total: ids.length });
    }
    return { decided: { count: done.length, ...result }, done };
  }

  async #correction(ids: string[], payload: Redrive["payload"]): Promise<Buffer | null> {
    if (payload === undefined) return null;
    if (ids.length > 1)
      throw new InvalidPayload(`A corrected payload is for one dead letter, and ${ids.length} match.`);
    const found = await findLetter(this.#query, { ids });
    if (!found) return null;
    return writePayload(Buffer.from(payload), asBuffer(found.value), found.encoding ?? UNKNOWN, this.#registry);
  }
}
