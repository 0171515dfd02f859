import type { Client, estypes } from "@elastic/elasticsearch";
import type { Locale } from "../../domain/tenant.js";
import { Outage } from "../outage.js";
import { required, type Settings } from "../settings.js";
import { errorType, isBusy, searchClient, translate } from "./client.js";
import { type Entry, layoutFor } from "./layout.js";

export interface Write {
  entry: Entry;
  /** A write with a lower one than the index has is dropped, so writes may come in any order. */
  version: number;
}

const BULK_CHARACTERS = 4_000_000;
const SEARCH_MS = 20_000;
const WRITE_MS = 300_000;

/** Writes go through it, since a write to a deleted index's own name would make a new one with no layout. */
const inletOf = (index: string): string => `${index}.in`;

/** Elasticsearch or OpenSearch. A tenant's searches go to an alias, and the index behind it can be replaced. */
export class Search {
  readonly #client: Client;
  readonly #prefix: string;

  constructor(settings: Settings) {
    this.#client = searchClient(required(settings, "LACRE_SEARCH_URL"), WRITE_MS);
    this.#prefix = settings.LACRE_SEARCH_PREFIX;
  }

  aliasOf(tenantId: string): string {
    return `${this.#prefix}.${tenantId}`;
  }

  /** Safe to repeat. */
  async create(index: string, locale: Locale): Promise<void> {
    await this.#client.indices
      .create({ index, ...layoutFor(locale), aliases: { [inletOf(index)]: {} } })
      .catch((error: unknown) => errorType(error) === "resource_already_exists_exception" || translate(error));
  }

  /** Points the tenant's alias at this index and no other, in one step. */
  async makeLive(tenantId: string, index: string): Promise<void> {
    const alias = this.aliasOf(tenantId);
    const now = await this.#client.indices.getAlias({ index: `${alias}.*` }).catch(translate);
    const others = Object.keys(now).filter((name) => name !== index && now[name]?.aliases[alias]);
    const actions = [...others.map((name) => ({ remove: { index: name, alias } })), { add: { index, alias } }];
    await this.#client.indices.updateAliases({ actions }).catch(translate);
  }

  /** Removes every other index of the tenant's. */
  async keepOnly(tenantId: string, kept: string[]): Promise<void> {
    const all = await this.#client.indices.getAlias({ index: `${this.aliasOf(tenantId)}.*` }).catch(translate);
    for (const index of Object.keys(all).filter((name) => !kept.includes(name)))
      await this.#client.indices.delete({ index, ignore_unavailable: true }).catch(translate);
  }

  /** Makes what was written visible to searches. */
  async refresh(indices: string[]): Promise<void> {
    const { _shards } = await this.#client.indices
      .refresh({ index: indices, ignore_unavailable: true })
      .catch(translate);
    if (_shards?.failed) throw new Outage("The search server could not refresh an index.");
  }

  /** Returns the ids that were refused, each with the reason. An index that is gone is passed over. */
  async write(indices: string[], writes: AsyncIterable<Write>): Promise<Map<string, string>> {
    const refused = new Map<string, string>();
    let [lines, size]: [string[], number] = [[], 0];
    const flush = async (): Promise<void> => {
      const operations = lines;
      [lines, size] = [[], 0];
      for (const index of operations.length > 0 ? indices : []) {
        const reply = await this.#client
          .bulk({ index: inletOf(index), require_alias: true, operations })
          .catch(translate);
        for (const { _id, status, error } of reply.items.flatMap((item) => item.index ?? [])) {
          if (isBusy(status)) throw new Outage(`The search server takes no writes: ${error?.type}.`);
          if (error && status !== 409 && status !== 404) refused.set(_id ?? "", error.type);
        }
      }
    };
    for await (const { entry, version } of writes) {
      const body = JSON.stringify(entry);
      if (size + body.length > BULK_CHARACTERS) await flush();
      lines.push(JSON.stringify({ index: { _id: entry.id, version, version_type: "external_gte" } }), body);
      size += body.length;
    }
    await flush();
    return refused;
  }

  /** Undefined if the tenant has no index. */
  query(tenantId: string, request: estypes.SearchRequest): Promise<estypes.SearchResponse | undefined> {
    return this.#client
      .search(
        { ...request, index: this.aliasOf(tenantId), allow_partial_search_results: false },
        { requestTimeout: SEARCH_MS },
      )
      .catch((error: unknown) => (errorType(error) === "index_not_found_exception" ? undefined : translate(error)));
  }

  close(): Promise<void> {
    return this.#client.close();
  }
}
