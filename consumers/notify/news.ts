// Who is told what, when an operation comes to rest.
import type { Rows } from "../../adapters/database.js";
import { type NoticeType, SLOW_CAPTURE_MS, type WebhookEvent } from "../../domain/notices.js";
import { signersOf } from "../../records/operations/operations.js";

export interface News {
  at: Date;
  notices: { userId: string; type: NoticeType; documentId?: string }[];
  events: { type: WebhookEvent; data: object }[];
}

export function newsOf(operation: Rows.Operation, state: string): News {
  const { token, requesterId: userId, externalId, error, createdAt } = operation;
  const result = operation.result as { documentId: string; register: string } | null;
  const step = (operation.history as { state: string; at: string }[]).find((each) => each.state === state);
  const at = new Date(step?.at ?? createdAt);

  if (state === "awaiting_signatures") {
    const asked = signersOf(operation).filter(({ user }) => user !== userId);
    const waiting = operation.state === state ? asked.filter(({ answer }) => answer === null) : [];
    return {
      at,
      notices: waiting.map(({ user }) => ({ userId: user, type: "signature.requested" })),
      events: [{ type: "signature.requested", data: { token, externalId, signers: asked.map(({ user }) => user) } }],
    };
  }

  const news: News = { at, notices: [], events: [] };
  if (state === "failed") {
    news.notices.push({ userId, type: "capture.failed" });
    news.events.push({ type: "capture.failed", data: { token, externalId, error } });
  }
  if (state === "completed") {
    const wasSlow = at.getTime() - createdAt.getTime() > SLOW_CAPTURE_MS;
    if (wasSlow) news.notices.push({ userId, type: "document.captured", documentId: result?.documentId });
    news.events.push({ type: "document.captured", data: { token, externalId, ...result } });
  }
  news.events.push({ type: "operation.finished", data: { token, state, externalId, result, error } });
  return news;
}
