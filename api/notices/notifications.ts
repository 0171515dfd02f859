import { z } from "zod";
import type { Rows } from "../../adapters/database.js";
import { NOTICE_TYPES, type NoticeType } from "../../domain/notices.js";
import { isUuid } from "../../domain/text.js";
import { listOf, newestFirst, paging } from "../http/paging.js";
import { notFound } from "../http/problem.js";
import { route } from "../http/route.js";
import type { Services } from "../services.js";

export const Notification = z
  .object({
    id: z.uuid(),
    type: z.enum(NOTICE_TYPES),
    documentId: z.uuid().optional(),
    token: z.uuid().optional(),
    read: z.boolean(),
    createdAt: z.iso.datetime(),
  })
  .meta({ id: "Notification" });

const notificationView = ({
  id,
  type,
  documentId,
  token,
  read,
  createdAt,
}: Rows.Notification): z.infer<typeof Notification> => ({
  id,
  type: type as NoticeType,
  documentId: documentId ?? undefined,
  token: token ?? undefined,
  read,
  createdAt: createdAt.toISOString(),
});

export const listNotifications = route({
  method: "GET",
  path: "/v1/notifications",
  operationId: "listNotifications",
  tag: "Notices",
  summary: "List your notifications, newest first",
  query: z.strictObject({ read: z.stringbool().optional().describe("`false` gives the unread."), ...paging }),
  responses: { 200: { description: "A page of notifications.", schema: listOf(Notification) } },

  async handle({ caller: { tenantId, userId }, query }, { database }: Services) {
    const { rows, next } = await newestFirst(query, (older, rest) =>
      database.withTenant(tenantId, (tx) =>
        tx.notification.findMany({ where: { userId, read: query.read, ...older }, ...rest }),
      ),
    );
    return { status: 200, body: { items: rows.map(notificationView), next } };
  },
});

export const readNotification = route({
  method: "POST",
  path: "/v1/notifications/{id}/read",
  operationId: "readNotification",
  tag: "Notices",
  summary: "Mark a notification as read",
  responses: { 200: { description: "The notification.", schema: Notification } },
  problems: { 404: "`not_found`" },

  handle: ({ caller: { userId }, params: { id }, commit }) =>
    commit(async (tx) => {
      const [row] = isUuid(id)
        ? await tx.notification.updateManyAndReturn({ where: { id, userId }, data: { read: true } })
        : [];
      if (!row) throw notFound("notification");
      return { status: 200, body: notificationView(row) };
    }),
});
