import { z } from "zod";
import { isUuid } from "../../domain/text.js";

/** The last row of a page, in a list that runs from the newest. */
export interface Position {
  time: Date;
  id: string;
}

const cursorOf = ({ time, id }: Position): string => Buffer.from(`${time.getTime()} ${id}`).toString("base64url");

export const paging = {
  limit: z.coerce.number().int().min(1).max(200).default(50).describe("Items on a page."),
  cursor: z
    .string()
    .transform((cursor, context): Position => {
      const [time = "", id = ""] = Buffer.from(cursor, "base64url").toString().split(" ");
      if (/^\d{1,14}$/.test(time) && isUuid(id)) return { time: new Date(Number(time)), id };
      context.issues.push({ code: "custom", input: cursor, message: "Must be the `next` of an earlier page." });
      return z.NEVER;
    })
    .optional()
    .describe("The `next` of the page before."),
};

export const listOf = <Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> =>
  z.object({
    items: z.array(item),
    next: z.string().nullable().describe("The next page's cursor, or null at the end."),
  });

/** Finds a page of rows that have a `createdAt` and an `id`, newest first. */
export async function newestFirst<Row extends { createdAt: Date; id: string }>(
  { limit, cursor }: { limit: number; cursor?: Position },
  find: (older: object, rest: { orderBy: [{ createdAt: "desc" }, { id: "desc" }]; take: number }) => Promise<Row[]>,
): Promise<{ rows: Row[]; next: string | null }> {
  const older = cursor && { createdAt: { lte: cursor.time }, NOT: { createdAt: cursor.time, id: { gte: cursor.id } } };
  const found = await find(older ?? {}, { orderBy: [{ createdAt: "desc" }, { id: "desc" }], take: limit + 1 });
  return pageOf(found, limit, ({ createdAt, id }) => ({ time: createdAt, id }));
}

/** Cuts a page from rows that were fetched with one more than `limit`, which tells whether there is a next page. */
export function pageOf<Row>(
  rows: Row[],
  limit: number,
  positionOf: (row: Row) => Position,
): { rows: Row[]; next: string | null } {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), next: last ? cursorOf(positionOf(last)) : null };
}
