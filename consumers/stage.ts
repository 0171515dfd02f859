import { setTenant, type Tx } from "../adapters/database.js";
import { isOutage } from "../adapters/outage.js";
import { type Message, reject, TENANT_HEADER, unavailable } from "../lib/streaming/index.js";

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
