import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import pg from "pg";
import { connect, type Database, pgDatabase, type Streaming, type Topic } from "../../lib/streaming/index.js";
import { createKafka, type Kafka } from "../../lib/streaming/kafka/client.js";
import { median, newDatabase } from "../stack.js";

export interface Order {
  id: number;
  customer: string;
  note: string;
}

export type Orders = Topic<Order, pg.ClientBase>;

/** What one comparison has to itself: a database, and new topics. */
export interface World {
  pool: pg.Pool;
  database: Database<pg.ClientBase>;
  streaming: Streaming<pg.ClientBase>;
  /** For the peer, which so gets the library's TCP_NODELAY and its repair of the idle timer. */
  kafka: Kafka;
  registryUrl: string;
}

/** Two figures in one unit, and the bound on their ratio. */
export interface Comparison {
  work: string;
  beside: string;
  unit: string;
  target: { atLeast: number } | { atMost: number };
  measure(world: World): Promise<[ours: number, theirs: number]>;
}

export const KEYS = 1_000;

const SCHEMA = {
  type: "record",
  name: "Order",
  fields: [
    { name: "id", type: "long" },
    { name: "customer", type: "string" },
    { name: "note", type: "string" },
  ],
};

export const unique = (): string => `bench-${randomBytes(4).toString("hex")}`;

/** The value is about 115 bytes. */
export function eventOf(id: number): { key: string; value: Order } {
  const customer = `customer-${id % KEYS}`;
  return { key: customer, value: { id, customer, note: "n".repeat(92) } };
}

export async function inWorld<Value>(
  env: Record<string, string>,
  work: (world: World) => Promise<Value>,
): Promise<Value> {
  const pool = new pg.Pool({ connectionString: await newDatabase(env), max: 16 });
  const [brokers, registryUrl] = [[env.LACRE_KAFKA_BROKERS ?? ""], env.LACRE_REGISTRY_URL ?? ""];
  const [database, quiet] = [pgDatabase(pool), (): void => undefined];
  const streaming = await connect({
    brokers,
    registryUrl,
    database,
    logger: { info: quiet, warn: quiet, error: quiet },
  });
  await streaming.migrate();
  try {
    return await work({ pool, database, streaming, registryUrl, kafka: createKafka({ brokers }) });
  } finally {
    await streaming.close();
    await pool.end();
  }
}

export const newTopic = ({ streaming }: World, partitions = 1): Promise<Orders> =>
  streaming.topic<Order>({ name: unique(), schema: SCHEMA, partitions });

export async function fillOutbox({ database }: World, topic: Orders, count: number): Promise<void> {
  for (let first = 0; first < count; first += 10_000) {
    const events = Array.from({ length: Math.min(10_000, count - first) }, (_, index) => eventOf(first + index));
    await database.transaction((tx) => topic.publish(tx, events));
  }
}

export async function untilNoRows({ pool }: World, query: string, everyMs = 25): Promise<void> {
  while ((await pool.query(`${query} LIMIT 1`)).rowCount) await setTimeout(everyMs);
}

/** A topic of one partition that holds `count` events. */
export async function filledTopic(world: World, count: number): Promise<Orders> {
  const topic = await newTopic(world);
  await fillOutbox(world, topic, count);
  const relay = await world.streaming.relay();
  await untilNoRows(world, "SELECT FROM lacre_streaming.outbox");
  await relay.stop();
  await settle(world);
  return topic;
}

/** So that the clearing up after one side's work does not fall in the other's time. */
export async function settle({ pool }: World): Promise<void> {
  await pool.query("VACUUM ANALYZE");
  await pool.query("CHECKPOINT");
}

/** Ticks a second, from the first to the last, which leaves out joining the group. */
export function meter(count: number): { tick: () => void; rate: Promise<number> } {
  let [ticks, started] = [0, 0];
  let report: (rate: number) => void;
  const rate = new Promise<number>((resolve) => (report = resolve));
  function tick(): void {
    if (ticks++ === 0) started = performance.now();
    if (ticks === count) report((1_000 * count) / (performance.now() - started));
  }
  return { tick, rate };
}

/** The medians of five rounds each, taken in turns after one to warm up. */
export async function inTurns(ours: () => Promise<number>, theirs: () => Promise<number>): Promise<[number, number]> {
  const rounds: [number, number][] = [];
  while (rounds.length < 6) rounds.push([await ours(), await theirs()]);
  rounds.shift();
  return [median(rounds.map(([figure]) => figure)), median(rounds.map(([, figure]) => figure))];
}
