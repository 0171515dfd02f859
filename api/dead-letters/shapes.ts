import { z } from "zod";
import { line } from "../../domain/text.js";
import { Time } from "../http/fields.js";

export const LetterId = z.string().regex(/^\d{1,18}$/, "Must be a dead letter's id.");

const Moment = Time.transform((time) => new Date(time));

export const filters = {
  group: line(249).optional(),
  topic: line(249).optional(),
  key: line(1_000).optional(),
  cause: line(64).optional().describe("As the stats name it."),
  error: line(1_000).optional().describe("Part of the error, in any letter case."),
  since: Moment.optional().describe("Died at or after this time."),
  until: Moment.optional().describe("Died before this time."),
};

const text = z.string().nullable();

export const DeadLetter = z
  .object({
    id: z.string(),
    group: text,
    topic: text,
    key: text,
    attempts: z.int().nullable(),
    error: z.string(),
    cause: z.string().describe("Like errors share it."),
    deadAt: z.date(),
    waiting: z.int().describe("Messages of the same key that are held behind it."),
  })
  .meta({ id: "DeadLetter" });

export const DeadLetterDetail = DeadLetter.extend({
  partition: z.int().nullable(),
  offset: z.int().nullable(),
  eventId: text,
  headers: z.record(z.string(), z.string()),
  payload: z.unknown().describe("Decoded. Null for a tombstone, or if undecodable."),
  payloadBase64: text,
  undecodable: z.string().optional().describe("Why the payload could not be decoded."),
  errors: z.array(z.object({ attempt: z.int().nullable(), at: z.date(), error: z.string() })),
  behind: z.array(z.object({ eventId: z.string(), parkedAt: z.date() })).describe("The first 20 of those that wait."),
  actions: z.array(
    z.object({ at: z.date(), action: z.string(), actor: z.string(), reason: text, corrected: z.boolean() }),
  ),
}).meta({ id: "DeadLetterDetail" });

export const CauseSummary = z
  .object({
    cause: z.string(),
    group: text,
    error: z.string().describe("One of them."),
    count: z.int(),
    waiting: z.int(),
    firstAt: z.date(),
    lastAt: z.date(),
  })
  .meta({ id: "CauseSummary" });
