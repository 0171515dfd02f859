// Audits a soak's database. It shares no code with the library, and reads only what the application wrote.
import pg from "pg";

const AUDIT = `
  SELECT
    (SELECT count(*) FROM published)::int AS published,
    (SELECT count(*) FROM published p WHERE NOT EXISTS (SELECT FROM applied a WHERE a.id = p.id))::int AS lost,
    (SELECT count(*) - count(DISTINCT id) FROM applied)::int AS "applied twice",
    (SELECT count(*) FROM applied a WHERE NOT EXISTS (SELECT FROM published p WHERE p.id = a.id))::int AS "never committed",
    (SELECT count(DISTINCT key) FROM (
      SELECT key, place < lag(place) OVER (PARTITION BY key ORDER BY position) AS late FROM applied JOIN published USING (id)
    ) steps WHERE late)::int AS "keys out of order"`;

const client = new pg.Client(process.env.LACRE_DATABASE_URL);
await client.connect();
const { published, ...faults } = (await client.query<Record<string, number>>(AUDIT)).rows[0] ?? {};
await client.end();

const findings = Object.entries(faults).map(([name, count]) => `${count} ${name}`);
console.log(`Of ${published} events: ${findings.join(", ")}.`);
process.exitCode = published && !Object.values(faults).some(Boolean) ? 0 : 1;
