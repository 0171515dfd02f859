import { randomUUID } from "node:crypto";
import type { Tx } from "../../adapters/database.js";
import { publish, type Topics } from "../../adapters/topics.js";
import type { Running } from "../../lib/streaming/index.js";
import { requestAttempt } from "../../records/notices/deliveries.js";
import { stage, type StageServices } from "../stage.js";
import { type News, newsOf } from "./news.js";

async function ring(tx: Tx, topics: Topics, tenantId: string, token: string, { notices }: News): Promise<void> {
  if (notices.length === 0) return;
  const made = await tx.notification.createManyAndReturn({
    data: notices.map((notice) => ({ ...notice, tenantId, token, id: randomUUID(), createdAt: new Date() })),
    skipDuplicates: true,
  });
  for (const { id } of made) await publish(tx, topics.mailRequested, tenantId, id, { notificationId: id });
}

async function callOut(tx: Tx, topics: Topics, tenantId: string, { at, events }: News): Promise<void> {
  const webhooks = await tx.webhook.findMany({ select: { id: true, events: true } });
  for (const { type, data } of events) {
    const body = JSON.stringify({ type, timestamp: at, data });
    for (const { id: webhookId } of webhooks.filter((webhook) => webhook.events.includes(type))) {
      const delivery = {
        tenantId,
        webhookId,
        id: randomUUID(),
        round: 1,
        type,
        body,
        state: "pending",
        createdAt: new Date(),
      };
      await tx.delivery.createMany({ data: delivery });
      await requestAttempt(tx, topics, delivery, 1);
    }
  }
}

/** It only writes rows, once. Mail and webhooks have groups of their own, so neither can hold up the bell. */
export const startNotifying = ({ streaming, topics }: StageServices): Promise<Running> =>
  streaming.consume<{ token: string; state?: string }>({
    group: "notify",
    topics: [topics.documentCaptured, topics.operationChanged],
    concurrency: 4,
    handler: stage(({ tenantId, value: { token, state = "completed" }, transaction }) =>
      transaction(async (tx) => {
        const news = newsOf(await tx.operation.findFirstOrThrow({ where: { token } }), state);
        await ring(tx, topics, tenantId, token, news);
        await callOut(tx, topics, tenantId, news);
      }),
    ),
  });
