import { z } from "zod";
import type { Rows } from "../../adapters/database.js";
import { isUuid } from "../../domain/text.js";
import { requestAttempt } from "../../records/notices/deliveries.js";
import { listOf, newestFirst, paging } from "../http/paging.js";
import { notFound } from "../http/problem.js";
import { route } from "../http/route.js";
import type { DispatchServices, Services } from "../services.js";
import { checkWebhook, WEBHOOKS } from "./webhooks.js";

export const Delivery = z
  .object({
    id: z.uuid().describe("Sent as `webhook-id`, the same each time."),
    type: z.string(),
    payload: z.unknown(),
    state: z.enum(["pending", "delivered", "failed"]),
    attempts: z.array(z.object({ at: z.iso.datetime(), status: z.int().optional(), error: z.string().optional() })),
    nextAttemptAt: z.iso.datetime().nullable(),
    createdAt: z.iso.datetime(),
  })
  .meta({ id: "Delivery" });

type Delivery = z.infer<typeof Delivery>;

const deliveryView = ({ id, type, body, state, attempts, dueAt, createdAt }: Rows.Delivery): Delivery => ({
  id,
  type,
  payload: JSON.parse(body) as unknown,
  state: state as Delivery["state"],
  attempts: (attempts as Delivery["attempts"]).map(({ at, status, error }) => ({ at, status, error })),
  nextAttemptAt: dueAt?.toISOString() ?? null,
  createdAt: createdAt.toISOString(),
});

export const listDeliveries = route({
  ...WEBHOOKS,
  method: "GET",
  path: "/v1/webhooks/{id}/deliveries",
  operationId: "listDeliveries",
  summary: "Read a webhook's log, newest first",
  action: "webhook.read",
  query: z.strictObject({ state: Delivery.shape.state.optional(), ...paging }),
  responses: { 200: { description: "A page of deliveries.", schema: listOf(Delivery) } },
  problems: { 404: "`not_found`" },

  handle: ({ caller, params: { id: webhookId }, query }, { database }: Services) =>
    database.withTenant(caller.tenantId, async (tx) => {
      await checkWebhook(tx, webhookId);
      const { rows, next } = await newestFirst(query, (older, rest) =>
        tx.delivery.findMany({ where: { webhookId, state: query.state, ...older }, ...rest }),
      );
      return { status: 200 as const, body: { items: rows.map(deliveryView), next } };
    }),
});

export const replayDelivery = route({
  ...WEBHOOKS,
  method: "POST",
  path: "/v1/webhooks/{id}/deliveries/{deliveryId}/replay",
  operationId: "replayDelivery",
  summary: "Send a delivery again now, with all its retries",
  action: "webhook.replay",
  responses: { 202: { description: "The delivery, pending.", schema: Delivery } },
  problems: { 404: "`not_found`" },

  handle: ({ params: { id: webhookId, deliveryId: id }, commit, audit }, { topics }: DispatchServices) =>
    commit(async (tx) => {
      await checkWebhook(tx, webhookId);
      const data = { state: "pending", dueAt: null, round: { increment: 1 } };
      const [delivery] = isUuid(id) ? await tx.delivery.updateManyAndReturn({ where: { id, webhookId }, data }) : [];
      if (!delivery) throw notFound("delivery");
      await requestAttempt(tx, topics, delivery, 1);
      await audit(tx, delivery.webhookId, { delivery: delivery.id });
      return { status: 202, body: deliveryView(delivery) };
    }),
});
