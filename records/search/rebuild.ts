import type { Tx } from "../../adapters/database.js";
import type { Tenant } from "../directory/tenants.js";
import { indicesOf } from "./indices.js";
import { clearBacklog, type IndexServices, readSources, writeSources } from "./write.js";

const BATCH = 500;

export interface Rebuilt {
  index: string;
  documents: number;
  /** With any, the new index was not put in use. */
  failed: { id: string; error: string }[];
}

/**
 * Fills a new index and moves the alias to it. It is listed before the first document is read, so whatever changes
 * after its turn is written to it by the index group. One rebuild may run for a tenant at a time.
 */
export async function rebuildIndex(
  services: IndexServices,
  tenant: Tenant,
  onProgress: (done: number) => void,
): Promise<Rebuilt> {
  const { database, search } = services;
  const { id: tenantId } = tenant;
  const inTenant = <Value>(work: (tx: Tx) => Promise<Value>): Promise<Value> => database.withTenant(tenantId, work);

  const index = `${search.aliasOf(tenantId)}.${Date.now()}`;
  await inTenant((tx) => indicesOf(tx, search, tenantId));
  await search.create(index, tenant.locale);
  await inTenant((tx) => tx.searchIndex.createMany({ data: { tenantId, name: index } }));
  const backlog = await inTenant((tx) => tx.searchBacklog.findMany());

  const rebuilt: Rebuilt = { index, documents: 0, failed: [] };
  for (let after: string | undefined; ;) {
    const sources = await inTenant(async (tx) => {
      const where = { id: { gt: after } };
      const ids = (
        await tx.document.findMany({ where, select: { id: true }, orderBy: { id: "asc" }, take: BATCH })
      ).map(({ id }) => id);
      after = ids.at(-1);
      return readSources(tx, ids);
    });
    if (sources.length === 0) break;
    for (const [id, { message }] of await writeSources(services, [index], sources))
      rebuilt.failed.push({ id, error: message });
    onProgress((rebuilt.documents += sources.length));
  }
  if (rebuilt.failed.length > 0) {
    await inTenant((tx) => tx.searchIndex.deleteMany({ where: { name: index } }));
    await search.keepOnly(tenantId, await inTenant((tx) => indicesOf(tx, search, tenantId)));
    return rebuilt;
  }

  await search.refresh([index]);
  await search.makeLive(tenantId, index);
  await inTenant(async (tx) => {
    await tx.searchIndex.deleteMany({ where: { NOT: { name: index } } });
    await clearBacklog(
      tx,
      backlog.map(({ documentId: id, revision }) => ({ id, revision })),
    );
  });
  await search.keepOnly(tenantId, [index]);
  return rebuilt;
}
