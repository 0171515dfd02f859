export const API_ROLES = ["dispatch", "query"] as const;
export const WORKER_ROLES = [
  "relay",
  "scheduler",
  "seal",
  "seal-bulk",
  "extract",
  "ocr",
  "index",
  "notify",
  "mail",
  "webhooks",
] as const;
export const ROLES = [...API_ROLES, ...WORKER_ROLES] as const;

export type Role = (typeof ROLES)[number];
