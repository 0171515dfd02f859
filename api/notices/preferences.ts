import { z } from "zod";
import { NOTICE_TYPES, type NoticeType } from "../../domain/notices.js";
import { route } from "../http/route.js";
import type { Services } from "../services.js";

export const Preferences = z
  .strictObject({
    email: z.partialRecord(z.enum(NOTICE_TYPES), z.boolean()).describe("A type that is left out is e-mailed."),
  })
  .meta({ id: "Preferences", example: { email: { "document.captured": false } } });

const COMMON = {
  path: "/v1/me/preferences",
  tag: "Notices",
  responses: { 200: { description: "Your preferences, for every type.", schema: Preferences } },
} as const;

const answerFor = (muted: string[]): { status: 200; body: { email: Partial<Record<NoticeType, boolean>> } } => ({
  status: 200,
  body: { email: Object.fromEntries(NOTICE_TYPES.map((type) => [type, !muted.includes(type)])) },
});

export const getPreferences = route({
  ...COMMON,
  method: "GET",
  operationId: "getPreferences",
  summary: "Read which notices are e-mailed to you",

  async handle({ caller: { tenantId, userId } }, { database }: Services) {
    const row = await database.withTenant(tenantId, (tx) => tx.preference.findFirst({ where: { userId } }));
    return answerFor(row?.muted ?? []);
  },
});

export const putPreferences = route({
  ...COMMON,
  method: "PUT",
  operationId: "putPreferences",
  summary: "Choose which notices are e-mailed to you",
  body: Preferences,

  handle: ({ caller: { tenantId, userId }, body, commit }) =>
    commit(async (tx) => {
      const muted = NOTICE_TYPES.filter((type) => body.email[type] === false);
      const key = { tenantId, userId };
      await tx.preference.upsert({ where: { tenantId_userId: key }, create: { ...key, muted }, update: { muted } });
      return answerFor(muted);
    }),
});
