import { Search } from "../../adapters/search/search.js";
import { Storage } from "../../adapters/storage.js";
import { rebuildIndex } from "../../records/search/rebuild.js";
import { asAdmin, auditCommand, existingTenant } from "../admin.js";
import { Failure } from "../failure.js";
import { count, type JsonOption, note, report } from "../output.js";
import { progressBar } from "../progress.js";
import { currentSettings } from "../settings.js";

export async function reindex(options: JsonOption & { tenant: string }): Promise<void> {
  const [settings, slug] = [currentSettings(), options.tenant];
  const [search, storage] = [new Search(settings), new Storage(settings)];
  const rebuilt = await asAdmin(settings, async (database) => {
    const turn = await database.pool.connect();
    try {
      const lock = "SELECT WHERE pg_try_advisory_lock(hashtextextended($1, 0))";
      if ((await turn.query(lock, [`lacre reindex ${slug}`])).rowCount === 0)
        throw new Failure(`Another reindex of ${slug} is running. Wait for it.`, 1);
      const [tenant, total] = await database.withTenant(slug, async (tx) => {
        const found = await existingTenant(tx, slug);
        await auditCommand(tx, slug, "search.reindex", slug);
        return [found, await tx.document.count()] as const;
      });
      const bar = progressBar("Indexing", total);
      return await rebuildIndex({ database, storage, search }, tenant, (done) => bar.update(done)).finally(() =>
        bar.stop(),
      );
    } finally {
      turn.release(true);
      await search.close();
    }
  });

  const { documents, index, failed } = rebuilt;
  for (const { id, error } of failed) note(`${id}: ${error}`);
  const outcome =
    failed.length > 0
      ? `${count(failed.length, "document")} could not be indexed, so the earlier index stays in use.`
      : `${count(documents, "document")} indexed in ${index}.`;
  report(options, rebuilt, outcome);
  if (failed.length > 0) process.exitCode = 1;
}
