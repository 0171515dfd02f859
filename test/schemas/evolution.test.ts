import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { connect, deadLetterTopic } from "lacre/streaming";
import { expect, onTestFinished, test } from "vitest";
import { createTopics } from "../../lib/streaming/kafka/admin.js";
import { application } from "../support/application.js";
import { kafka, newTopic } from "../support/kafka.js";
import { field, folderOf, ID, record } from "../support/schemas.js";
import { env, lacre, newTenant, python, unique } from "../support/stack.js";

const status = (...more) =>
  field("status", { type: "enum", name: "Status", symbols: ["UNKNOWN", "PAID", ...more], default: "UNKNOWN" });

const V1 = record("Order", ID, status(), field("fax", "string", { default: "none" }));
const V2 = record("Order", ID, field("channel", "string", { default: "shop" }), status("REFUNDED"));

/** A topic, and releases of a service on it: each publishes its schema with the command, and registers none itself. */
async function service() {
  const { database, url } = await application();
  const name = await newTopic("orders");
  const connection = { brokers: [env.LACRE_KAFKA_BROKERS], registryUrl: env.LACRE_REGISTRY_URL };

  async function release(schema) {
    await lacre.ok(["schemas", "publish", folderOf({ [`${name}.avsc`]: schema })]);
    const streaming = await connect({ ...connection, database, provision: false, logger: quiet });
    onTestFinished(() => streaming.close());
    const topic = await streaming.topic({ name, schema });
    return {
      send: (key, value) => database.transaction((tx) => topic.publish(tx, { key, value })),
      async consume(group, before = () => {}) {
        await createTopics(kafka, [{ name: deadLetterTopic(name, group) }]);
        const values = [];
        const handler = ({ value }) => void (before(value), values.push({ ...value }));
        return { values, ...(await topic.consume({ group, handler, retry: { attempts: 1 } })) };
      },
    };
  }
  return { name, url, release };
}

const quiet = { info() {}, warn() {}, error() {} };

async function peer(mode, topic, argument) {
  const args = ["test/schemas/peer.py", mode, env.LACRE_KAFKA_BROKERS, env.LACRE_REGISTRY_URL, topic, argument];
  const { stdout } = await promisify(execFile)(python, args, { env: {} });
  return stdout && JSON.parse(stdout);
}

test("an old consumer reads a new producer, and a new consumer an old one", async () => {
  const { release } = await service();
  const old = await release(V1);
  const oldReader = await old.consume(unique("old"));
  const next = await release(V2);
  const newReader = await next.consume(unique("new"));

  await old.send("k", { id: "1", status: "PAID", fax: "555" });
  await next.send("k", { id: "2", status: "REFUNDED", channel: "app" });
  await expect
    .poll(() => oldReader.values)
    .toEqual([
      { id: "1", status: "PAID", fax: "555" },
      { id: "2", status: "UNKNOWN", fax: "none" },
    ]);
  await expect
    .poll(() => newReader.values)
    .toEqual([
      { id: "1", status: "PAID", channel: "shop" },
      { id: "2", status: "REFUNDED", channel: "app" },
    ]);
});

test("a message parked under the older schema is redriven to the newer consumer, ahead of its key", async () => {
  const { release, url } = await service();
  const group = unique("billing");
  const dlq = (...args) => lacre.json(["dlq", ...args], { LACRE_DATABASE_URL: url });
  const old = await release(V1);
  const failing = await old.consume(group, () => {
    throw new Error("A bug that the next release mends");
  });
  await old.send("k", { id: "1", status: "PAID", fax: "555" });
  await expect.poll(() => dlq("list")).toHaveLength(1);
  await failing.stop();

  const next = await release(V2);
  const { values } = await next.consume(group);
  await next.send("k", { id: "2", status: "REFUNDED", channel: "app" });
  await expect.poll(() => dlq("list")).toMatchObject([{ waiting: 1 }]);
  await dlq("redrive", "--group", group, "--wait");
  await expect
    .poll(() => values)
    .toEqual([
      { id: "1", status: "PAID", channel: "shop" },
      { id: "2", status: "REFUNDED", channel: "app" },
    ]);
});

test("Python's confluent-kafka reads the event of a real capture", async () => {
  const { slug, clerk } = await newTenant("clerk");
  const { id, register, capturedAt } = await clerk.captured(readFileSync("examples/oficio.pdf"));
  const { value, headers } = await peer("read", "document.captured", `${slug}/${id}`);
  expect(value).toMatchObject({ documentId: id, register });
  expect(new Date(value.capturedAt)).toEqual(new Date(capturedAt));
  expect(headers["lacre-tenant"]).toBe(slug);
});

test("the library reads what confluent-kafka wrote under a schema of its own, and is read back", async () => {
  const theirs = record(
    "Order",
    ID,
    field("serial", "long"),
    field("at", { type: "long", logicalType: "timestamp-millis" }),
    field("total", { type: "bytes", logicalType: "decimal", precision: 9, scale: 2 }),
    status(),
    field("note", ["null", "string"]),
    field("tags", { type: "map", values: { type: "array", items: "int" } }),
  );
  const { name, release } = await service();
  await peer("write", name, JSON.stringify(theirs));
  const ours = await release({
    ...theirs,
    fields: [...theirs.fields, field("channel", "string", { default: "shop" })],
  });
  const { values } = await ours.consume(unique("reader"));
  const same = { id: "São João", status: "PAID", note: null, tags: { sizes: [1, -2] }, channel: "shop" };
  const order = { ...same, serial: 2n ** 63n - 1n, at: Date.UTC(2026, 2, 1, 12), total: Buffer.from([0x04, 0xd2]) };
  await expect.poll(() => values).toEqual([order]);

  await ours.send("back", { ...order, serial: -7 });
  const { value } = await peer("read", name, "back");
  expect(value).toEqual({ ...same, serial: -7, at: "2026-03-01 12:00:00+00:00", total: "12.34" });
});
