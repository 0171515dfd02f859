import DataLoader from "dataloader";
import pLimit from "p-limit";
import type { Running } from "../../lib/streaming/index.js";
import { indicesOf } from "../../records/search/indices.js";
import { clearBacklog, type IndexServices, readSources, writeSources } from "../../records/search/write.js";
import { stage, type StageServices } from "../stage.js";

type Services = StageServices & IndexServices;

const BATCH = 250;
const GATHER_MS = 200;

async function indexDocuments(services: Services, tenantId: string, ids: string[]): Promise<(Error | undefined)[]> {
  const { database, search } = services;
  const [sources, indices, behind] = await database.withTenant(
    tenantId,
    async (tx) =>
      [
        await readSources(tx, ids),
        // After the sources: a rebuild that this misses will itself read them, or later ones.
        await indicesOf(tx, search, tenantId),
        await tx.searchBacklog.count({ where: { documentId: { in: ids } } }),
      ] as const,
  );
  const failed = await writeSources(services, indices, sources);
  if (behind > 0) {
    await search.refresh(indices);
    const written = sources.map(({ document }) => document).filter(({ id }) => !failed.has(id));
    await database.withTenant(tenantId, (tx) => clearBacklog(tx, written));
  }
  return ids.map((id) => failed.get(id));
}

/** Messages that are in flight together are written in bulk, and each still fails alone. */
export function startIndexing(services: Services): Promise<Running> {
  const { streaming, topics } = services;
  const [loaders, turn] = [new Map<string, DataLoader<string, unknown>>(), pLimit(2)];
  const loaderFor = (tenantId: string): DataLoader<string, unknown> =>
    new DataLoader((ids) => turn(indexDocuments, services, tenantId, [...ids]), {
      cache: false,
      maxBatchSize: BATCH,
      batchScheduleFn: (run) => setTimeout(run, GATHER_MS),
    });
  return streaming.consume<{ documentId: string }>({
    group: "index",
    topics: [topics.documentCaptured, topics.documentChanged, topics.documentTextExtracted],
    concurrency: 2 * BATCH,
    timeoutMs: 20 * 60_000,
    handler: stage(({ tenantId, value }) => {
      const loader = loaders.get(tenantId) ?? loaderFor(tenantId);
      loaders.set(tenantId, loader);
      return loader.load(value.documentId);
    }),
  });
}
