import { createHash } from "node:crypto";
import { EVENT_ID_HEADER, lastValue, type RawHeaders, TENANT_HEADER } from "../headers.js";
import type { FetchedRecord, TopicPartition } from "../kafka/membership.js";

/** A message on its way to the handler, from Kafka or from the parked table. */
export interface Delivery {
  offset: number;
  /** Deliveries of one lane run one after another. */
  lane: string;
  eventId: string;
  key: Buffer | null;
  value: Buffer | null;
  headers: RawHeaders;
  /** Attempts already spent. */
  attempts: number;
  /** Has a row in the parked table, or is about to. */
  parked: boolean;
  suspect: boolean;
  discarded: boolean;
}

/** Lanes and event ids are indexed, and an index entry has a limit of size. */
const MAX_INDEXED_BYTES = 200;

const digest = (bytes: Buffer): string => `~${createHash("sha256").update(bytes).digest("base64")}`;

export const laneOfKey = (key: Buffer): string =>
  key.length > MAX_INDEXED_BYTES ? digest(key) : key.toString("base64");

export function deliveryOf(record: FetchedRecord, { topic, partition }: TopicPartition, ordered: boolean): Delivery {
  const { offset, timestamp, key, value, headers = {} } = record;
  const id = lastValue(headers[EVENT_ID_HEADER]);
  return {
    offset: Number(offset),
    // Records with no key have no order to keep, so each is a lane of its own.
    lane: ordered && key ? laneOfKey(key) : `#${offset}`,
    // The timestamp tells apart two records at one offset of a topic that was deleted and made again.
    eventId: id?.length ? indexable(id) : `${topic}/${partition}/${offset}/${timestamp}`,
    key,
    value,
    headers,
    attempts: 0,
    parked: false,
    suspect: false,
    discarded: false,
  };
}

export function tenantOf({ headers }: Delivery): string | undefined {
  const header = lastValue(headers[TENANT_HEADER]);
  return header && indexable(header);
}

function indexable(header: Buffer): string {
  const text = header.toString();
  return header.length > MAX_INDEXED_BYTES || /[\0\uFFFD]/.test(text) ? digest(header) : text;
}
