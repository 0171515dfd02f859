import { z } from "zod";
import type { Tx } from "../../adapters/database.js";
import { lockDirectory } from "../../records/directory/apply-tenant.js";
import { notFound, Problem, validationFailed } from "../http/problem.js";
import { validate } from "../http/validate.js";

export const DIRECTORY = { tag: "Directory", permission: "admin" } as const;

export const MANAGED = { 409: "`managed_by_file`: the tenant file made it" };

export const managed = z.boolean().describe("Made by the tenant file, which is then the only way to change it.");

/** An id that is to be stored. */
export function newId(schema: z.ZodType<string>, id: string): string {
  const checked = validate(z.object({ id: schema }), { id });
  if (checked.ok) return checked.value.id;
  throw validationFailed(checked.error);
}

/** An id that is looked up. One that could never have been stored is simply not there. */
export function knownId(schema: z.ZodType<string>, id: string, kind: string): string {
  const { data } = schema.safeParse(id);
  if (data === undefined) throw notFound(kind);
  return data;
}

/** Reads a row that is about to be written. The next `tenant apply` would undo a change to one of the file's. */
export async function toChange<Row extends { managed: boolean }>(
  tx: Tx,
  tenantId: string,
  find: () => Promise<Row | null>,
): Promise<Row | null> {
  await lockDirectory(tx, tenantId);
  const row = await find();
  if (row?.managed) throw new Problem(409, "managed_by_file", "The tenant file made this. Change it there.");
  return row;
}
