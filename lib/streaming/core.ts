import type { Database } from "./database/database.js";
import type { Kafka } from "./kafka/client.js";
import type { Logger } from "./logger.js";
import type { Outbox } from "./outbox/outbox.js";

/** What the parts of one connection share. */
export interface Core<Tx> {
  database: Database<Tx>;
  kafka: Kafka;
  outbox: Outbox<Tx>;
  logger: Logger;
}

export interface Running {
  /** Finishes what is in flight, then stops. */
  stop(): Promise<void>;
}
