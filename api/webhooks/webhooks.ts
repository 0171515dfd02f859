import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";
import type { Rows, Tx } from "../../adapters/database.js";
import { mayCall, NotAllowed } from "../../adapters/outbound.js";
import { fieldError } from "../../domain/field-error.js";
import { WEBHOOK_EVENTS, type WebhookEvent } from "../../domain/notices.js";
import { isUuid, line } from "../../domain/text.js";
import { listOf, newestFirst, paging } from "../http/paging.js";
import { notFound, Problem, validationFailed } from "../http/problem.js";
import { route } from "../http/route.js";
import type { DispatchServices, Services } from "../services.js";

const MAX_WEBHOOKS = 20;

export const WEBHOOKS = { tag: "Webhooks", permission: "admin" } as const;

export const Webhook = z
  .object({ id: z.uuid(), url: z.string(), events: z.array(z.enum(WEBHOOK_EVENTS)), createdAt: z.iso.datetime() })
  .meta({ id: "Webhook" });

/** The API's database roles cannot read a secret back. */
const select = { id: true, url: true, events: true, createdAt: true } as const;

const webhookView = ({
  id,
  url,
  events,
  createdAt,
}: Pick<Rows.Webhook, keyof typeof select>): z.infer<typeof Webhook> => ({
  id,
  url: Object.assign(new URL(url), { password: "" }).href,
  events: events as WebhookEvent[],
  createdAt: createdAt.toISOString(),
});

export async function checkWebhook(tx: Tx, id: string): Promise<void> {
  if (!isUuid(id) || !(await tx.webhook.findFirst({ where: { id }, select }))) throw notFound("webhook");
}

export const createWebhook = route({
  ...WEBHOOKS,
  method: "POST",
  path: "/v1/webhooks",
  operationId: "createWebhook",
  summary: "Have events posted to a URL",
  action: "webhook.create",
  body: z.strictObject({
    url: line(2_000).refine((url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ""), "Must be an http or https URL."),
    events: z.array(z.enum(WEBHOOK_EVENTS)).min(1).max(WEBHOOK_EVENTS.length),
  }),
  responses: {
    201: { description: "The webhook. Its secret is not shown again.", schema: Webhook.extend({ secret: z.string() }) },
  },
  problems: { 409: `\`invalid_state\`: there are ${MAX_WEBHOOKS} already` },

  handle: ({ caller: { tenantId }, body, commit, audit }, { outboundAllowed }: DispatchServices) =>
    commit(async (tx) => {
      if (!mayCall(new URL(body.url), outboundAllowed))
        throw validationFailed([fieldError("url", "url_not_allowed", new NotAllowed().message)]);
      if ((await tx.webhook.findMany({ select })).length >= MAX_WEBHOOKS)
        throw new Problem(409, "invalid_state", `A tenant may have ${MAX_WEBHOOKS} webhooks. Delete one.`);
      const secret = `whsec_${randomBytes(32).toString("base64")}`;
      const webhook = { ...body, tenantId, id: randomUUID(), secret, createdAt: new Date() };
      await tx.webhook.createMany({ data: webhook });
      await audit(tx, webhook.id, { host: new URL(body.url).host, events: body.events });
      return { status: 201, body: { ...webhookView(webhook), secret } };
    }),
});

export const listWebhooks = route({
  ...WEBHOOKS,
  method: "GET",
  path: "/v1/webhooks",
  operationId: "listWebhooks",
  summary: "List webhooks, newest first",
  action: "webhook.read",
  query: z.strictObject(paging),
  responses: { 200: { description: "A page of webhooks.", schema: listOf(Webhook) } },

  async handle({ caller, query }, { database }: Services) {
    const { rows, next } = await newestFirst(query, (where, rest) =>
      database.withTenant(caller.tenantId, (tx) => tx.webhook.findMany({ where, select, ...rest })),
    );
    return { status: 200, body: { items: rows.map(webhookView), next } };
  },
});

export const deleteWebhook = route({
  ...WEBHOOKS,
  method: "DELETE",
  path: "/v1/webhooks/{id}",
  operationId: "deleteWebhook",
  summary: "Delete a webhook, with its log and what waits for it",
  action: "webhook.delete",
  responses: { 204: { description: "Deleted." } },
  problems: { 404: "`not_found`" },

  handle: ({ params: { id }, commit, audit }) =>
    commit(async (tx) => {
      await checkWebhook(tx, id);
      await tx.webhook.deleteMany({ where: { id } });
      await audit(tx, id.toLowerCase());
      return { status: 204 };
    }),
});
