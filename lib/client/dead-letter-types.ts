export interface DeadLetterFilter {
  group?: string;
  topic?: string;
  key?: string;
  cause?: string;
  /** Part of the error, in any letter case. */
  error?: string;
  since?: string;
  until?: string;
}

export interface DeadLetter {
  id: string;
  group: string;
  topic: string;
  key: string | null;
  attempts: number;
  error: string;
  cause: string;
  deadAt: string;
  waiting: number;
}

export interface DeadLetterDetail extends DeadLetter {
  partition: number;
  offset: number | null;
  eventId: string;
  headers: Record<string, string>;
  payload: unknown;
  payloadBase64: string | null;
  undecodable?: string;
  errors: { attempt: number; at: string; error: string }[];
  behind: { eventId: string; parkedAt: string }[];
  actions: { at: string; action: string; actor: string; reason: string | null; corrected: boolean }[];
}

export interface CauseSummary extends Pick<DeadLetter, "cause" | "group" | "error" | "waiting"> {
  count: number;
  firstAt: string;
  lastAt: string;
}

export interface Discard extends DeadLetterFilter {
  ids?: string[];
  /** Needed when there is no id and no filter. */
  all?: boolean;
  /** Default and at most 10,000. */
  limit?: number;
  dryRun?: boolean;
  reason: string;
}

export interface Redrive extends Omit<Discard, "reason"> {
  reason?: string;
  /** How many come due each second. */
  rate?: number;
  /** For one message, the value to deliver instead. */
  payload?: Record<string, unknown>;
}
