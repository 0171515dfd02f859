import { type Database, setTenant, type Tx } from "../adapters/database.js";
import type { Log } from "../adapters/log.js";
import { isOutage } from "../adapters/outage.js";
import type { Storage } from "../adapters/storage.js";
import type { Topics } from "../adapters/topics.js";
import { isUuid } from "../domain/text.js";
import {
  type ConsumeOptions,
  type Message,
  reject,
  type Streaming,
  TENANT_HEADER,
  unavailable,
} from "../lib/streaming/index.js";
import { idInKey } from "../schemas/keys.js";

/** What every stage is given. The database is under the stage's own role. */
export interface StageServices {
  database: Database;
  storage: Storage;
  streaming: Streaming<Tx>;
  topics: Topics;
  log: Log;
}

export interface StageMessage<Value> extends Pick<Message<Value, Tx>, "value" | "signal" | "transaction"> {
  tenantId: string;
}

/** Makes a handler whose transaction is confined to the event's tenant, and for which a lost server is an outage. */
export function stage<Value>(
  handle: (message: StageMessage<Value>) => Promise<unknown>,
): (message: Message<Value, Tx>) => Promise<unknown> {
  return async ({ value, headers, signal, transaction }) => {
    const tenantId = headers[TENANT_HEADER];
    if (!tenantId || value === null) return reject("The event has no tenant or no value.");
    try {
      return await handle({
        tenantId,
        value,
        signal,
        transaction: (work) => transaction((tx) => setTenant(tx, tenantId).then(() => work(tx))),
      });
    } catch (error) {
      if (isOutage(error)) return unavailable(error);
      throw error;
    }
  };
}

/** Makes the last word on a message that an operator gave up, given the id in its key. */
export function onDiscard(
  giveUp: (tx: Tx, tenantId: string, id: string) => Promise<unknown>,
): ConsumeOptions<unknown, Tx>["onDiscard"] {
  return async ({ key, headers }, tx) => {
    const [tenantId = "", id] = [headers[TENANT_HEADER], idInKey(key ?? "")];
    await setTenant(tx, tenantId);
    if (isUuid(id)) await giveUp(tx, tenantId, id);
  };
}
