import { createHmac } from "node:crypto";
import type { Rows } from "../../adapters/database.js";
import { NotAllowed, post } from "../../adapters/outbound.js";
import { DELIVERY_WAITS_MS } from "../../domain/notices.js";
import { postpone, type Running } from "../../lib/streaming/index.js";
import { requestAttempt } from "../../records/notices/deliveries.js";
import type { DeliveryRequested } from "../../schemas/events.js";
import { stage, type StageMessage, type StageServices } from "../stage.js";

/** `allowed` are the CIDRs that may be reached although they are not public. */
type Services = StageServices & { allowed: string[] };

const ANSWER_MS = 15_000;
const ATTEMPTS_KEPT = 50;

/** Signed as the Standard Webhooks specification says. */
async function call(
  { url, secret }: Rows.Webhook,
  { id, body }: Rows.Delivery,
  allowed: string[],
): Promise<{ status?: number; error?: string }> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice("whsec_".length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  const headers = {
    "Content-Type": "application/json",
    "User-Agent": "Lacre",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  };
  const signal = AbortSignal.timeout(ANSWER_MS);
  try {
    return { status: await post(new URL(url), { headers, body, signal }, allowed) };
  } catch (error) {
    if (error instanceof NotAllowed) return { error: error.message };
    const { code = "no reason given" } = error as NodeJS.ErrnoException;
    return { error: signal.aborted ? `No answer came in ${ANSWER_MS / 1000} s.` : `The connection failed: ${code}.` };
  }
}

/** An endpoint's failure is a line in its log, and never the message's. */
async function attempt(
  message: StageMessage<DeliveryRequested>,
  { database, topics, allowed }: Services,
): Promise<unknown> {
  const { deliveryId: id, round, attempt: number } = message.value;
  const where = { id, round, state: "pending" };
  const [delivery, webhook] = await database.withTenant(message.tenantId, async (tx) => {
    const found = await tx.delivery.findFirst({ where });
    return [found, found && (await tx.webhook.findFirst({ where: { id: found.webhookId } }))] as const;
  });
  if (!delivery || !webhook) return undefined;
  const earlier = delivery.attempts as { round: number; number: number }[];
  if (earlier.some((each) => each.round === round && each.number === number)) return undefined;
  if (delivery.dueAt && delivery.dueAt > new Date()) return postpone(delivery.dueAt);

  const at = new Date();
  const answer = await call(webhook, delivery, allowed);
  const delivered = Math.floor((answer.status ?? 0) / 100) === 2;
  const wait = delivered ? undefined : DELIVERY_WAITS_MS[number - 1];
  const data = {
    state: delivered ? "delivered" : wait ? "pending" : "failed",
    dueAt: wait ? new Date(Date.now() + wait) : null,
    attempts: [...earlier, { round, number, at, ...answer }].slice(-ATTEMPTS_KEPT),
  };
  return message.transaction(async (tx) => {
    const { count } = await tx.delivery.updateMany({ where, data });
    if (count === 1 && wait) await requestAttempt(tx, topics, delivery, number + 1);
  });
}

export const startWebhooks = (services: Services): Promise<Running> =>
  services.topics.deliveryRequested.consume({
    group: "webhooks",
    // An endpoint that never answers holds one place for each number of attempt.
    concurrency: 1_000,
    timeoutMs: 4 * ANSWER_MS,
    handler: stage((message) => attempt(message, services)),
  });
