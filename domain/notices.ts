import { HOUR_MS } from "./time.js";

export const NOTICE_TYPES = [
  "signature.requested",
  "document.captured",
  "capture.failed",
  "forwarding.received",
  "dossier.updated",
] as const;
export type NoticeType = (typeof NOTICE_TYPES)[number];

export const WEBHOOK_EVENTS = [...NOTICE_TYPES, "operation.finished"] as const;
export type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];

/** Whoever waited longer than this for a capture has probably gone on to something else. */
export const SLOW_CAPTURE_MS = 30_000;

/** The wait after each failed attempt at a delivery. With the last, they add up to almost two days. */
export const DELIVERY_WAITS_MS = [
  1_000,
  5_000,
  30_000,
  120_000,
  600_000,
  ...[1, 4, 12, 24].map((hours) => hours * HOUR_MS),
];

export const DELIVERY_LOG_MS = 30 * 24 * HOUR_MS;
