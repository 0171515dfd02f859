import type { Delivery } from "../consumer/delivery.js";
import { EVENT_ID_HEADER, packHeaders } from "../headers.js";
import type { TopicPartition } from "../kafka/membership.js";
import { MAX_EVENT_BYTES, type OutboxRow, sizeOf } from "../outbox/outbox.js";
import { causeOf } from "./cause.js";

export const deadLetterTopic = (topic: string, group: string): string => `${topic}.${group}.dlq`;

/** The record that tells other systems of a death. A redrive does not read it: the parked row is the truth. */
export function deadLetterCopy(
  delivery: Delivery,
  { topic, partition }: TopicPartition,
  death: { group: string; attempts: number; error: string },
): OutboxRow {
  const about = {
    [EVENT_ID_HEADER]: delivery.eventId,
    "lacre-dlq-group": death.group,
    "lacre-dlq-topic": topic,
    "lacre-dlq-partition": String(partition),
    "lacre-dlq-offset": String(delivery.offset),
    "lacre-dlq-attempts": String(death.attempts),
    "lacre-dlq-error": death.error,
    "lacre-dlq-cause": causeOf(death.error, delivery.key),
    "lacre-dlq-dead-at": new Date().toISOString(),
  };
  const { key, value, headers } = delivery;
  const whole = { key, value, headers: packHeaders({ ...headers, ...about }) };
  if (sizeOf(whole) <= MAX_EVENT_BYTES) return whole;
  return {
    key: key && key.length < MAX_EVENT_BYTES / 2 ? key : null,
    value: null,
    headers: packHeaders({ ...about, "lacre-dlq-payload-omitted": "true" }),
  };
}
