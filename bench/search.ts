// Searches through the API, in a tenant of 10,000 documents and in one of 100,000, in turns.
import pg from "pg";
import { openDatabase } from "../adapters/database.js";
import { Search, type Write } from "../adapters/search/search.js";
import { readSettings } from "../adapters/settings.js";
import { readTenantFile } from "../cli/commands/tenant.js";
import { table } from "../cli/output.js";
import { packageFile } from "../cli/package.js";
import { LacreClient, type SearchQuery } from "../lib/client/index.js";
import { applyTenant } from "../records/directory/apply-tenant.js";
import { createKey } from "../records/directory/keys.js";
import { indicesOf } from "../records/search/indices.js";
import { readSources, writeOf } from "../records/search/write.js";
import { prose } from "./prose.js";
import { median, percentile, timed, verdict, withStack } from "./stack.js";

const SIZES = [10_000, 100_000];
const SAMPLES = 100;

/** Copies of the stack's sample, since sealing this many would take hours. A tenth are secret, and not the reader's. */
const COPY = `
  WITH made AS (
    SELECT n, gen_random_uuid() AS id, '2026-' || lpad(n::text, 6, '0') AS register FROM generate_series(1, $2) n
  )
  INSERT INTO documents SELECT (jsonb_populate_record(d, jsonb_build_object(
    'tenant_id', $1::text, 'id', made.id, 'register', made.register, 'name', 'Ofício ' || n || '/2026', 'bytes', n,
    'captured_at', now() - n * interval '1 minute',
    'access_level', CASE WHEN n % 10 = 0 THEN 'secret' WHEN n % 10 < 4 THEN 'unit' ELSE 'organization' END,
    'legal_basis_id', CASE WHEN n % 10 = 0 THEN 'any' END))).*
  FROM made, documents d WHERE d.tenant_id = 'demo' RETURNING id`;

const QUERIES: Record<string, (n: number) => SearchQuery> = {
  "A number, in one name": (n) => ({ q: `${n}/2026` }),
  "A rare word": (n) => ({ q: `fornecedor${n % 5_000}` }),
  "Two common words": (n) => ({ q: ["vacinações merenda", "pregao aditivos", "ferias diárias"][n % 3] }),
  "A phrase and an exclusion": () => ({ q: '"contrato prazo" -rescisão' }),
  "A word in nearly all": () => ({ q: "processos" }),
};

await withStack([], async ({ env }) => {
  const settings = readSettings(env);
  const [search, database] = [new Search(settings), openDatabase(env.LACRE_DATABASE_URL ?? "", "admin")];
  // The copies have no operations, which their foreign keys would want.
  const owner = new pg.Pool({
    connectionString: env.LACRE_ADMIN_DATABASE_URL,
    options: "-c session_replication_role=replica",
  });

  async function fill(size: number): Promise<LacreClient> {
    const slug = `size-${size}`;
    const [apiKey, indices] = await database.withTenant(slug, async (tx) => {
      await applyTenant(tx, { ...(await readTenantFile(packageFile("examples/tenant.yaml"))), slug });
      return [await createKey(tx, slug, "clerk"), await indicesOf(tx, search, slug)] as const;
    });
    const ids = (await owner.query<{ id: string }>(COPY, [slug, size])).rows.map(({ id }) => id);
    await owner.query("ANALYZE");
    async function* writes(): AsyncGenerator<Write> {
      while (ids.length > 0) {
        for (const source of await database.withTenant(slug, (tx) => readSources(tx, ids.splice(0, 500)))) {
          const n = source.document.bytes;
          const texts = [`${prose(n, 60)} fornecedor${n % 5_000}`, prose(-n, 40)];
          yield writeOf(
            source,
            texts.map((text, index) => ({ number: index + 1, text, source: "native" })),
          );
        }
      }
    }
    const seconds = await timed(() => search.write(indices, writes()).then(() => search.refresh(indices)));
    console.log(`Indexed ${size} documents, ${(size / seconds).toFixed(0)} a second`);
    return new LacreClient({ url: env.LACRE_URL ?? "", apiKey });
  }

  const clients: LacreClient[] = [];
  for (const size of SIZES) clients.push(await fill(size));
  const kinds = Object.entries(QUERIES).map(([name, query]) => ({
    name,
    query,
    ms: SIZES.map((): number[] => []),
    hits: 0,
  }));
  for (let sample = -SAMPLES / 2; sample < SAMPLES; sample++) {
    for (const kind of kinds) {
      for (const [index, client] of clients.entries()) {
        const seconds = await timed(
          async () => (kind.hits = (await client.search(kind.query(1_001 + 10 * sample))).total),
        );
        if (sample >= 0) kind.ms[index]?.push(1000 * seconds);
      }
    }
  }

  const all = {
    name: "All together",
    hits: "",
    ms: SIZES.map((_, index) => kinds.flatMap(({ ms }) => ms[index] ?? [])),
  };
  const rows = [...kinds, all].map(({ name, hits, ms }) => {
    const [small = NaN, large = NaN] = ms.map((each) => percentile(each, 0.95));
    const times = ms.map((each) => `${median(each).toFixed(0)}, ${percentile(each, 0.95).toFixed(0)}`);
    return [name, `${hits}`, ...times, `${(large / small).toFixed(2)}× (target 2×: ${verdict(large <= 2 * small)})`];
  });
  console.log(table([["Median and p95, in ms", "Hits in the larger", ...SIZES.map(String), "p95's ratio"], ...rows]));
  await Promise.all([search.close(), database.close(), owner.end()]);
});
