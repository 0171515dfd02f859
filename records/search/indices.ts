import type { Tx } from "../../adapters/database.js";
import type { Search } from "../../adapters/search/search.js";
import { currentTenant } from "../directory/tenants.js";

/** The indices that a change must be written to. A tenant's first is made here. */
export async function indicesOf(tx: Tx, search: Search, tenantId: string): Promise<string[]> {
  const listed = async (): Promise<string[]> => (await tx.searchIndex.findMany()).map(({ name }) => name);
  const names = await listed();
  if (names.length > 0) return names;

  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${`lacre first index ${tenantId}`}, 0))`;
  const meanwhile = await listed();
  const tenant = await currentTenant(tx);
  if (meanwhile.length > 0 || !tenant) return meanwhile;
  const name = `${search.aliasOf(tenantId)}.0`;
  await search.create(name, tenant.locale);
  await search.makeLive(tenantId, name);
  await tx.searchIndex.createMany({ data: { tenantId, name } });
  return [name];
}
