export type NoticeType =
  "signature.requested" | "document.captured" | "capture.failed" | "forwarding.received" | "dossier.updated";

export interface Notification {
  id: string;
  type: NoticeType;
  documentId?: string;
  token?: string;
  read: boolean;
  createdAt: string;
}

export interface Preferences {
  email: Partial<Record<NoticeType, boolean>>;
}

export interface WebhookRequest {
  url: string;
  events: (NoticeType | "operation.finished")[];
}

export interface Webhook extends WebhookRequest {
  id: string;
  createdAt: string;
}

export interface Delivery {
  id: string;
  type: string;
  payload: unknown;
  state: "pending" | "delivered" | "failed";
  attempts: { at: string; status?: number; error?: string }[];
  nextAttemptAt: string | null;
  createdAt: string;
}
