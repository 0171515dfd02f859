import type { Database, Tx } from "../adapters/database.js";
import type { OperationSignals } from "../adapters/operation-signals.js";
import type { Search } from "../adapters/search/search.js";
import type { Storage } from "../adapters/storage.js";
import type { Topics } from "../adapters/topics.js";
import type { DeadLetters } from "../lib/streaming/index.js";
import type { Inspector } from "./captures/inspector.js";

export interface Services {
  database: Database;
  storage: Storage;
  deadLetters: DeadLetters<Tx>;
}

/** For the routes that start work. */
export interface DispatchServices extends Services {
  topics: Topics;
  inspector: Inspector;
  /** The CIDRs that a webhook may name although they are not public. */
  outboundAllowed: string[];
}

/** For the routes that only read. */
export interface QueryServices extends Services {
  signals: OperationSignals;
  search: Search;
}
