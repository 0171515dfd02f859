import type { Rows, Tx } from "../../adapters/database.js";
import { publish, type Topics } from "../../adapters/topics.js";

/**
 * An endpoint's first attempts share one key, its second attempts another, and so on. So it takes few of the group's
 * places however much waits for it, each key's messages come due in order, and a retry holds up no first attempt.
 */
export function requestAttempt(
  tx: Tx,
  topics: Topics,
  { tenantId, webhookId, id: deliveryId, round }: Pick<Rows.Delivery, "tenantId" | "webhookId" | "id" | "round">,
  attempt: number,
): Promise<void> {
  return publish(tx, topics.deliveryRequested, tenantId, `${webhookId}/${attempt}`, { deliveryId, round, attempt });
}
