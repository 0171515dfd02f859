import pLimit from "p-limit";
import type pg from "pg";
import PgBoss from "pg-boss";
import { type Comparison, eventOf, filledTopic, inTurns, meter, type Order, settle, unique } from "./world.js";

const COUNT = 10_000;

const write = (tx: pg.ClientBase, { id, customer }: Order): Promise<unknown> =>
  tx.query("INSERT INTO written (id, customer) VALUES ($1, $2)", [id, customer]);

/** Runs pg-boss's statements on this connection. */
const through = (connection: pg.Pool | pg.ClientBase): PgBoss.Db => ({
  executeSql: (text, values) => connection.query(text, values),
});

export const transactions: Comparison = {
  work: "One row written per message in message.transaction",
  beside: "pg-boss with one transaction per job",
  unit: "/s",
  target: { atLeast: 1 },
  async measure(world) {
    const { pool, database } = world;
    await pool.query("CREATE TABLE written (id bigint, customer text)");
    const topic = await filledTopic(world, COUNT);
    const boss = new PgBoss({ db: through(pool), supervise: false, schedule: false });
    await boss.start();

    async function ours(): Promise<number> {
      await settle(world);
      const { tick, rate } = meter(COUNT);
      const group = await topic.consume({
        group: unique(),
        handler: ({ value, transaction }) => transaction((tx) => write(tx, value)).then(tick),
      });
      return rate.finally(() => group.stop());
    }

    // At its fastest: the same pool, large fetches with no pause between them, and no order to keep.
    async function theirs(): Promise<number> {
      const queue = unique();
      await boss.createQueue(queue);
      await boss.insert(Array.from({ length: COUNT }, (_, id) => ({ name: queue, data: eventOf(id).value })));
      await settle(world);
      const [{ tick, rate }, limit] = [meter(COUNT), pLimit(64)];
      for (let fetched = 0; fetched < COUNT;) {
        const jobs = await boss.fetch<Order>(queue, { batchSize: 2_000, priority: false });
        fetched += jobs.length;
        await limit.map(jobs, async ({ id, data }) => {
          await database.transaction(async (tx) => {
            await write(tx, data);
            await boss.complete(queue, id, {}, { db: through(tx) });
          });
          tick();
        });
      }
      return rate;
    }
    return inTurns(ours, theirs).finally(() => boss.stop({ graceful: false, close: false }));
  },
};
