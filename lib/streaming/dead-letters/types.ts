import type { Accountable } from "../actor.js";
import type { Payload } from "./payload.js";

export interface DeadLetter {
  id: string;
  /** Null on another framework's topic whose headers name none. */
  group: string | null;
  topic: string | null;
  key: string | null;
  attempts: number | null;
  error: string;
  /** Like errors share it. */
  cause: string;
  deadAt: Date;
  /** Messages of the same key that are held behind it. */
  waiting: number;
}

export interface DeadLetterDetail extends DeadLetter, Payload {
  /** Where it stood in its topic. */
  partition: number | null;
  offset: number | null;
  eventId: string | null;
  headers: Record<string, string>;
  /** The latest 50, oldest first, those before earlier redrives too. */
  errors: { attempt: number | null; at: Date; error: string }[];
  /** The first 20 of those that wait. */
  behind: { eventId: string; parkedAt: Date }[];
  actions: Action[];
}

export interface CauseSummary {
  cause: string;
  group: string | null;
  /** One of them. */
  error: string;
  count: number;
  waiting: number;
  firstAt: Date;
  lastAt: Date;
}

export interface Action {
  at: Date;
  action: "redrive" | "discard" | "pause" | "resume";
  actor: string;
  reason: string | null;
  group: string | null;
  topic: string | null;
  /** The dead letter's. */
  id: string | null;
  eventId: string | null;
  error: string | null;
  /** Whether its payload was replaced. The one before is kept in the table. */
  corrected: boolean;
}

export interface DeadLetterFilter {
  ids?: string[];
  group?: string;
  topic?: string;
  key?: string;
  cause?: string;
  /** Part of the error, in any letter case. */
  error?: string;
  /** The `lacre-tenant` header. */
  tenant?: string;
  /** Died at or after this time. */
  since?: Date;
  /** Died before this time. */
  until?: Date;
  /** Only the first this many. */
  limit?: number;
}

export interface Decision extends DeadLetterFilter, Accountable {
  /** Needed to act with no id and no filter. */
  all?: boolean;
  /** Counts, and changes nothing. */
  dryRun?: boolean;
  /** At most this many a second. */
  rate?: number;
  /** Stops between two batches. What was done stays done, and is counted. */
  signal?: AbortSignal;
  onProgress?: (progress: { step: "deciding" | "waiting"; done: number; total: number }) => void;
}

export interface Decided {
  count: number;
  /** Ids that were asked for and are not of a dead letter that matches. */
  missing?: string[];
  /** The signal stopped it before the end. */
  interrupted?: true;
}
