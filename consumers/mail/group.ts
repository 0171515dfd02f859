import type { Tx } from "../../adapters/database.js";
import type { Mail, Mailer } from "../../adapters/mail.js";
import type { NoticeType } from "../../domain/notices.js";
import { checkUrl } from "../../domain/register.js";
import { HOUR_MS } from "../../domain/time.js";
import { postpone, type Running } from "../../lib/streaming/index.js";
import { currentTenant } from "../../records/directory/tenants.js";
import { inputOf } from "../../records/operations/operations.js";
import { noticeMail } from "../../render/notice-mail.js";
import type { MailRequested } from "../../schemas/events.js";
import { stage, type StageMessage, type StageServices } from "../stage.js";

/** With no mailer, no e-mail is sent. */
type Services = StageServices & { mailer: Mailer | undefined; publicUrl: string };

const DEFERRED_MS = 5 * 60_000;
const GIVE_UP_MS = 72 * HOUR_MS;

/** Undefined if it has been sent, or is not wanted. */
async function mailFor(tx: Tx, id: string, publicUrl: string): Promise<(Mail & { createdAt: Date }) | undefined> {
  const notification = await tx.notification.findFirst({ where: { id, mailed: false } });
  if (!notification?.token) return undefined;
  const { userId, token, type, createdAt } = notification;
  const user = await tx.user.findFirst({ where: { id: userId, active: true } });
  const tenant = await currentTenant(tx);
  if (!user?.email || !tenant || (await tx.preference.findFirst({ where: { userId, muted: { has: type } } })))
    return undefined;

  const operation = await tx.operation.findFirstOrThrow({ where: { token } });
  const capturer = await tx.user.findFirstOrThrow({ where: { id: operation.requesterId } });
  const { register } = (operation.result ?? {}) as { register?: string };
  const words = noticeMail(type as NoticeType, {
    locale: tenant.locale,
    issuer: tenant.name,
    recipient: user.name,
    capturer: capturer.name,
    name: inputOf(operation).name,
    token,
    register,
    checkUrl: register && checkUrl(publicUrl, tenant.id, register),
    errorCode: (operation.error as { code: string } | null)?.code,
  });
  return { id, senderName: tenant.name, to: user.email, createdAt, ...words };
}

async function send(
  message: StageMessage<MailRequested>,
  { database, mailer, publicUrl, log }: Services,
): Promise<unknown> {
  const [{ tenantId }, { notificationId: id }] = [message, message.value];
  const mail = mailer && (await database.withTenant(tenantId, (tx) => mailFor(tx, id, publicUrl)));
  if (!mail) return undefined;
  const outcome = await mailer.send(mail);
  if (outcome === "sent")
    return message.transaction((tx) => tx.notification.updateMany({ where: { id }, data: { mailed: true } }));
  if (outcome === "later" && Date.now() - mail.createdAt.getTime() < GIVE_UP_MS)
    return postpone(new Date(Date.now() + DEFERRED_MS));
  return log.warn({ tenant: tenantId, notificationId: id }, "The mail server refused a message");
}

export const startMailing = (services: Services): Promise<Running> =>
  services.topics.mailRequested.consume({
    group: "mail",
    concurrency: 4,
    timeoutMs: 120_000,
    handler: stage((message) => send(message, services)),
  });
