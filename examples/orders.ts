// An order service on lacre/streaming alone. One customer's order dies, the other customers' go on, and a redrive
// delivers the held orders in order. It needs LACRE_DATABASE_URL, LACRE_KAFKA_BROKERS and LACRE_REGISTRY_URL.
import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { connect, pgDatabase } from "lacre/streaming";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.LACRE_DATABASE_URL });
const database = pgDatabase(pool);
const streaming = await connect({
  brokers: process.env.LACRE_KAFKA_BROKERS?.split(",") ?? [],
  registryUrl: process.env.LACRE_REGISTRY_URL,
  database,
  logger: { info: () => undefined, warn: console.warn, error: () => undefined },
});
await streaming.migrate();
await pool.query(`
  CREATE TABLE IF NOT EXISTS orders (number serial PRIMARY KEY, customer text NOT NULL, product text NOT NULL);
  CREATE TABLE IF NOT EXISTS invoices (order_number integer NOT NULL, cents integer NOT NULL)`);

// A name of its own, so that each run starts afresh.
const name = `orders-${randomUUID().slice(0, 8)}`;
const orders = await streaming.topic<{ number: number; product: string }>({
  name,
  partitions: 1,
  schema: {
    type: "record",
    name: "OrderPlaced",
    fields: [
      { name: "number", type: "int" },
      { name: "product", type: "string" },
    ],
  },
});

/** The row and its event commit together, or not at all. */
function placeOrder(customer: string, product: string): Promise<void> {
  return database.transaction(async (tx) => {
    const insert = "INSERT INTO orders (customer, product) VALUES ($1, $2) RETURNING number";
    const { rows } = await tx.query<{ number: number }>(insert, [customer, product]);
    await orders.publish(tx, { key: customer, value: { number: rows[0]?.number ?? 0, product } });
  });
}

const prices = new Map([["paper", 2_490]]);
let invoiced = 0;

await streaming.relay();
await orders.consume({
  group: "billing",
  retry: { attempts: 3, firstDelayMs: 500 },
  async handler({ key, value: { number, product }, attempt, transaction }) {
    const cents = prices.get(product);
    console.log(`  ${key}: order ${number} ${cents ? "is invoiced" : `fails, attempt ${attempt} of 3`}`);
    if (!cents) throw new Error(`There is no price for ${product}`);
    await transaction((tx) => tx.query("INSERT INTO invoices VALUES ($1, $2)", [number, cents]));
    invoiced++;
  },
});

console.log("\nThree customers share one partition. The library orders toner, which has no price.\n");
for (let round = 0; round < 3; round++) {
  for (const customer of ["bakery", "library", "school"]) {
    await placeOrder(customer, customer === "library" && round === 0 ? "toner" : "paper");
    await setTimeout(300);
  }
}

const { deadLetters } = streaming;
while ((await deadLetters.list({ topic: name }))[0]?.waiting !== 2 || invoiced < 6) await setTimeout(100);
for (const { key, error, waiting } of await deadLetters.list({ topic: name })) {
  console.log(`\nDead: ${key}, "${error}", with ${waiting} orders held behind it.`);
}

console.log("The price is added, and an operator redrives (lacre dlq redrive --group billing).\n");
prices.set("toner", 31_900);
await deadLetters.redrive({ topic: name, reason: "Toner has a price now" });
while (invoiced < 9) await setTimeout(100);

console.log(`\nAll ${invoiced} orders are invoiced.`);
await streaming.close();
await pool.end();
