// Publishes events while handlers fail, an operator redrives, and workers are killed and frozen. check.ts then audits.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import pLimit from "p-limit";
import { newDatabase, withStack } from "../bench/stack.js";
import { positiveInteger } from "../cli/arguments.js";
import { type Application, open, TABLES } from "./application.js";
import { chance } from "./chance.js";
import { FAULTS, Fleet } from "./fleet.js";
import { BATCH, publish } from "./publisher.js";

const { events, keys, faults, seed, givenServers } = new Command("npm run soak --")
  .option("--events <n>", "to publish", positiveInteger, 100_000)
  .option("--keys <n>", "to spread them over", positiveInteger, 1_000)
  .option("--faults <n>", "kills, freezes and restarts of workers", positiveInteger, 20)
  .option("--seed <n>", "decides the keys, the failures and the faults", positiveInteger, 1)
  .option(
    "--given-servers",
    "use LACRE_DATABASE_URL (empty), LACRE_KAFKA_BROKERS and LACRE_REGISTRY_URL, not a new stack",
  )
  .parse()
  .opts<{ events: number; keys: number; faults: number; seed: number; givenServers?: boolean }>();

/** With no progress for this long, the rest is left for the checker to call lost. */
const STALLED_MS = 90_000;

/** Mends and redrives what is dead, and returns how many. */
async function operate({ pool, streaming: { deadLetters } }: Application): Promise<number> {
  const ids = (await deadLetters.list()).map(({ id }) => id);
  for (const id of ids) {
    await pool.query("INSERT INTO mended VALUES ($1) ON CONFLICT DO NOTHING", [(await deadLetters.show(id))?.eventId]);
  }
  return (await deadLetters.redrive({ ids, reason: "Mended" })).count;
}

async function soak(databaseUrl: string, env: NodeJS.ProcessEnv): Promise<void> {
  const [brokers, registryUrl] = [env.LACRE_KAFKA_BROKERS?.split(",") ?? [], env.LACRE_REGISTRY_URL ?? ""];
  const settings = { databaseUrl, brokers, registryUrl, seed, topic: `soak-${randomUUID()}` };
  const app = await open(settings);
  await app.pool.query(TABLES);
  const [fleet, started] = [new Fleet(settings), Date.now()];
  let [applied, redriven, polls, progressAt] = [0, 0, 0, Date.now()];

  async function until(done: () => Promise<boolean> | boolean): Promise<void> {
    while (!(await done()) && Date.now() - progressAt < STALLED_MS) {
      await setTimeout(100);
      const [row] = await app.database.query<{ count: number }>("SELECT count(*)::int FROM applied");
      if (row && row.count > applied) [applied, progressAt] = [row.count, Date.now()];
      if (++polls % 10 === 0) redriven += await operate(app);
    }
  }

  // Each fault strikes while its round of events is being published, relayed and handled.
  const batches = Array.from({ length: Math.ceil(events / BATCH) }, (_, batch) =>
    Array.from({ length: Math.min(BATCH, events - batch * BATCH) }, (_, index) => batch * BATCH + index),
  );
  for (let round = 0; round < faults; round++) {
    const [from, to] = [round / faults, (round + 1) / faults];
    const mine = batches.slice(Math.round(from * batches.length), Math.round(to * batches.length));
    const publishing = pLimit(4).map(mine, (ids) => publish(app, seed, keys, ids));
    await until(() => applied >= events * (from + (0.5 * chance(seed, "when", round)) / faults));
    const fault = FAULTS[round % FAULTS.length] ?? "kill";
    await Promise.all([publishing, fleet.inflict(fault, chance(seed, "whom", round))]);
    console.error(`${round + 1}/${faults} ${fault}: ${applied} applied, ${redriven} redriven`);
  }
  await until(async () => {
    const [group] = await app.streaming.groups.list();
    return group?.lag === 0 && group.parked + group.dead === 0 && group.outboxAgeMs === null;
  });
  fleet.end();
  await app.streaming.close();
  await app.pool.end();

  console.log(
    `Seed ${seed}: ${faults} faults and ${redriven} redrives in ${Math.round((Date.now() - started) / 1_000)} s.`,
  );
  const checker = fileURLToPath(new URL("./check.js", import.meta.url));
  const audit = spawnSync(process.execPath, [checker], { env: { LACRE_DATABASE_URL: databaseUrl }, stdio: "inherit" });
  process.exitCode = audit.status ?? 1;
}

if (givenServers) await soak(process.env.LACRE_DATABASE_URL ?? "", process.env);
else await withStack(["postgres", "kafka", "registry"], async ({ env }) => soak(await newDatabase(env), env));
