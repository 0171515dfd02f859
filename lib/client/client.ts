import type { Role, RoleRequest, User, UserRequest } from "./directory-types.js";
import type {
  CauseSummary,
  DeadLetter,
  DeadLetterDetail,
  DeadLetterFilter,
  Discard,
  Redrive,
} from "./dead-letter-types.js";
import type { Delivery, Notification, Preferences, Webhook, WebhookRequest } from "./notice-types.js";
import type { DocumentText, SearchQuery, SearchResults } from "./search-types.js";
import { send } from "./transport.js";
import type {
  Access,
  AnswerRequest,
  AuditEntry,
  AuditFilter,
  CaptureRequest,
  Document,
  DocumentFilter,
  DryRun,
  Grant,
  Operation,
  OperationFilter,
  Page,
  Paging,
  Upload,
} from "./types.js";

export interface ClientOptions {
  url: string;
  apiKey: string;
  /** How often a request is repeated after a lost connection or a 429, 502, 503 or 504. Default 5. */
  retries?: number;
}

interface Call {
  /** Default: POST with a body, and GET without. */
  method?: "PUT" | "DELETE";
  query?: object;
  body?: object;
  idempotencyKey?: string;
  signal?: AbortSignal;
}

const directoryPath = (kind: "users" | "roles", id: string): string =>
  `/v1/directory/${kind}/${encodeURIComponent(id)}`;

const documentPath = (idOrRegister: string): string => `/v1/documents/${encodeURIComponent(idOrRegister)}`;
const webhookPath = (id: string): string => `/v1/webhooks/${encodeURIComponent(id)}`;

const AT_REST = new Set(["completed", "failed", "cancelled", "awaiting_signatures"]);

/** The HTTP API, on `fetch` alone. A refusal throws a `LacreError`. A capture always carries an idempotency key, so a retry never makes a second. */
export class LacreClient {
  readonly #base: string;
  readonly #apiKey: string;
  readonly #retries: number;

  constructor({ url, apiKey, retries = 5 }: ClientOptions) {
    this.#base = url.replace(/\/+$/, "");
    this.#apiKey = apiKey;
    this.#retries = retries;
  }

  /** Sends a file straight to storage, and returns the `uploadId` to capture it with. */
  async upload(file: Blob | Uint8Array): Promise<string> {
    const blob = file instanceof Blob ? file : new Blob([file]);
    const { id, url, fields } = await this.#json<Upload>("/v1/uploads", { body: { size: blob.size } });
    const form = new FormData();
    for (const [name, value] of Object.entries(fields)) form.append(name, value);
    form.append("file", blob, "file");
    await (await send(url, { method: "POST", body: form }, this.#retries)).arrayBuffer();
    return id;
  }

  /** Starts a capture. `waitFor` follows it. */
  capture(
    request: CaptureRequest,
    { idempotencyKey = crypto.randomUUID() }: { idempotencyKey?: string } = {},
  ): Promise<Operation> {
    return this.#json("/v1/captures", { body: request, idempotencyKey });
  }

  /** Makes every check that a capture would, and stores nothing. */
  dryRun(request: CaptureRequest): Promise<DryRun> {
    return this.#json("/v1/captures", { body: request, query: { dryRun: true } });
  }

  operation(token: string, { wait, signal }: { wait?: number; signal?: AbortSignal } = {}): Promise<Operation> {
    return this.#json(`/v1/operations/${encodeURIComponent(token)}`, { query: { wait }, signal });
  }

  /** Resolves when the operation has ended or awaits signatures, however long that takes. A failure is a state, not an error. */
  async waitFor(token: string, { signal }: { signal?: AbortSignal } = {}): Promise<Operation> {
    for (;;) {
      const operation = await this.operation(token, { wait: 30, signal });
      if (AT_REST.has(operation.state)) return operation;
    }
  }

  operations(filter: OperationFilter = {}): Promise<Page<Operation>> {
    return this.#json("/v1/operations", { query: filter });
  }

  /** The captures that await your answer. */
  signatureRequests(paging: Paging = {}): Promise<Page<Operation>> {
    return this.#json("/v1/signature-requests", { query: paging });
  }

  /** The file that a capture's signers are asked about. */
  async operationFile(token: string): Promise<Uint8Array> {
    const response = await this.#send(`/v1/operations/${encodeURIComponent(token)}/file`, {});
    return new Uint8Array(await response.arrayBuffer());
  }

  answer(token: string, body: AnswerRequest): Promise<Operation> {
    return this.#json(`/v1/operations/${encodeURIComponent(token)}/signatures`, {
      body,
      idempotencyKey: crypto.randomUUID(),
    });
  }

  cancel(token: string): Promise<Operation> {
    return this.#json(`/v1/operations/${encodeURIComponent(token)}/cancel`, {
      body: {},
      idempotencyKey: crypto.randomUUID(),
    });
  }

  annul(idOrRegister: string, body: { reason: string; version: number }): Promise<Document> {
    return this.#json(`${documentPath(idOrRegister)}/annul`, {
      body,
      idempotencyKey: crypto.randomUUID(),
    });
  }

  document(idOrRegister: string): Promise<Document> {
    return this.#json(documentPath(idOrRegister), {});
  }

  documents(filter: DocumentFilter = {}): Promise<Page<Document>> {
    return this.#json("/v1/documents", { query: filter });
  }

  async download(idOrRegister: string, copy: "sealed" | "original" | "print" = "sealed"): Promise<Uint8Array> {
    const response = await this.#send(`${documentPath(idOrRegister)}/file`, { query: { copy } });
    return new Uint8Array(await response.arrayBuffer());
  }

  /** Throws `text_not_ready` until it has been read. */
  text(idOrRegister: string): Promise<DocumentText> {
    return this.#json(`${documentPath(idOrRegister)}/text`, {});
  }

  search(query: SearchQuery): Promise<SearchResults> {
    return this.#json("/v1/search", { query });
  }

  grant(idOrRegister: string, to: { user: string } | { unit: string }): Promise<Grant> {
    return this.#json(`${documentPath(idOrRegister)}/grants`, { body: to });
  }

  grants(idOrRegister: string, paging: Paging = {}): Promise<Page<Grant>> {
    return this.#json(`${documentPath(idOrRegister)}/grants`, { query: paging });
  }

  async revoke(idOrRegister: string, grantId: string): Promise<void> {
    await this.#send(`${documentPath(idOrRegister)}/grants/${encodeURIComponent(grantId)}`, { method: "DELETE" });
  }

  changeLevel(idOrRegister: string, body: Access & { version: number }): Promise<Document> {
    return this.#json(`${documentPath(idOrRegister)}/access`, { method: "PUT", body });
  }

  notifications(filter: Paging & { read?: boolean } = {}): Promise<Page<Notification>> {
    return this.#json("/v1/notifications", { query: filter });
  }

  markRead(id: string): Promise<Notification> {
    return this.#json(`/v1/notifications/${encodeURIComponent(id)}/read`, { body: {} });
  }

  putPreferences(body: Preferences): Promise<Preferences> {
    return this.#json("/v1/me/preferences", { method: "PUT", body });
  }

  /** Like all about webhooks, it needs the `admin` permission. */
  createWebhook(body: WebhookRequest): Promise<Webhook & { secret: string }> {
    return this.#json("/v1/webhooks", { body, idempotencyKey: crypto.randomUUID() });
  }

  webhooks(paging: Paging = {}): Promise<Page<Webhook>> {
    return this.#json("/v1/webhooks", { query: paging });
  }

  async deleteWebhook(id: string): Promise<void> {
    await this.#send(webhookPath(id), { method: "DELETE" });
  }

  deliveries(webhookId: string, filter: Paging & { state?: Delivery["state"] } = {}): Promise<Page<Delivery>> {
    return this.#json(`${webhookPath(webhookId)}/deliveries`, { query: filter });
  }

  replay(webhookId: string, deliveryId: string): Promise<Delivery> {
    const path = `${webhookPath(webhookId)}/deliveries/${encodeURIComponent(deliveryId)}/replay`;
    return this.#json(path, { body: {}, idempotencyKey: crypto.randomUUID() });
  }

  /** It needs the `auditor` permission. */
  audit(filter: AuditFilter = {}): Promise<Page<AuditEntry>> {
    return this.#json("/v1/audit", { query: filter });
  }

  user(id: string): Promise<User> {
    return this.#json(directoryPath("users", id), {});
  }

  /** Creates or replaces a user. Like every change to the directory, it needs the `admin` permission. */
  putUser(id: string, user: UserRequest): Promise<User> {
    return this.#json(directoryPath("users", id), { method: "PUT", body: user });
  }

  deactivateUser(id: string): Promise<User> {
    return this.#json(directoryPath("users", id), { method: "DELETE" });
  }

  role(id: string): Promise<Role> {
    return this.#json(directoryPath("roles", id), {});
  }

  putRole(id: string, role: RoleRequest): Promise<Role> {
    return this.#json(directoryPath("roles", id), { method: "PUT", body: role });
  }

  deactivateRole(id: string): Promise<Role> {
    return this.#json(directoryPath("roles", id), { method: "DELETE" });
  }

  /** Like all about dead letters, it needs the `operator` permission. */
  deadLetters(filter: DeadLetterFilter & { limit?: number; cursor?: string } = {}): Promise<Page<DeadLetter>> {
    return this.#json("/v1/dead-letters", { query: filter });
  }

  deadLetterStats(filter: DeadLetterFilter & { limit?: number } = {}): Promise<Page<CauseSummary>> {
    return this.#json("/v1/dead-letters/stats", { query: filter });
  }

  deadLetter(id: string): Promise<DeadLetterDetail> {
    return this.#json(`/v1/dead-letters/${encodeURIComponent(id)}`, {});
  }

  redrive({ dryRun, ...body }: Redrive): Promise<{ count: number }> {
    return this.#json("/v1/dead-letters/redrive", { body, query: { dryRun }, idempotencyKey: crypto.randomUUID() });
  }

  discard({ dryRun, ...body }: Discard): Promise<{ count: number }> {
    return this.#json("/v1/dead-letters/discard", { body, query: { dryRun }, idempotencyKey: crypto.randomUUID() });
  }

  async #json<Answer>(path: string, call: Call): Promise<Answer> {
    return (await (await this.#send(path, call)).json()) as Answer;
  }

  #send(path: string, { method, query = {}, body, idempotencyKey, signal }: Call): Promise<Response> {
    const url = new URL(this.#base + path);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const headers = new Headers({ Authorization: `Bearer ${this.#apiKey}` });
    if (body) headers.set("Content-Type", "application/json");
    if (idempotencyKey) headers.set("Idempotency-Key", idempotencyKey);
    return send(
      url,
      { method: method ?? (body ? "POST" : "GET"), headers, body: body && JSON.stringify(body), signal },
      this.#retries,
    );
  }
}
