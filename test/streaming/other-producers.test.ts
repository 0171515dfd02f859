import { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { application, byKey, failOn, names } from "../support/application.js";
import { eventOf } from "../support/clients.js";
import { kafka, produce } from "../support/kafka.js";
import { env, unique } from "../support/stack.js";

const recordsOf = (list) => list.map((name) => eventOf(name, "bytes"));

// The broker compresses with Java's own libraries, as a Java producer would.
test.each(["gzip", "snappy", "lz4", "zstd"])("batches in %s are read", async (compression) => {
  const app = await application({ format: "bytes", topic: { config: { "compression.type": compression } } });
  const [events, seen] = [names(100, 100), []];
  await produce(app.topic.name, recordsOf(events));
  await app.topic.consume({ group: app.group().name, handler: ({ value }) => seen.push(String(value)) });
  await expect.poll(() => seen.length).toBe(events.length);
  expect(byKey(seen)).toEqual(byKey(events));
});

test("records with no key hold up none other, and each has an id that a retry keeps", async () => {
  const app = await application({ format: "bytes" });
  const ids = {};
  const group = await app.consuming({
    before(name, { id, key }) {
      (ids[name] ??= new Set()).add(`${id} ${key}`);
      failOn(new Set(["bad"]))(name);
    },
  });
  await produce(app.topic.name, [{ value: "bad" }, { value: "same" }, { value: "same" }]);
  expect(await group.dead()).toMatchObject([{ key: null, attempts: 3, waiting: 0 }]);
  await group.reaches(2);
  expect([ids.bad.size, ids.same.size]).toEqual([1, 2]);
});

test("tombstones, binary and long keys, and odd headers come through parking unchanged", async () => {
  const app = await application({ format: "avro" });
  const seen = [];
  await app.topic.consume({
    group: app.group().name,
    retry: { firstDelayMs: 0 },
    handler({ keyBytes, value, headers, attempt }) {
      if (attempt === 1) throw new Error("Once");
      seen.push({ key: keyBytes, value, headers: { ...headers } });
    },
  });
  const keys = [
    Buffer.alloc(0),
    Buffer.from([0, 0xff, 0]),
    Buffer.from(Array.from({ length: 9_000 }, (_, n) => n * n)),
  ];
  const headers = { constructor: "a", twice: ["b", "c"], ação: "ç" };
  await produce(
    app.topic.name,
    keys.map((key) => ({ key, value: null, headers })),
  );
  await expect.poll(() => seen).toHaveLength(3);
  expect(seen.toSorted((a, b) => a.key.length - b.key.length)).toEqual(
    keys.map((key) => ({ key, value: null, headers: { ...headers, twice: "c" } })),
  );
});

test("aborted transactions are never delivered, and their markers leave no lag", async () => {
  const app = await application({ format: "bytes" });
  const createPartitioner = kafkajs.Partitioners.DefaultPartitioner;
  async function begin(...messages) {
    const producer = kafka.producer({ transactionalId: unique("writer"), idempotent: true, createPartitioner });
    await producer.connect();
    onTestFinished(() => producer.disconnect());
    const transaction = await producer.transaction();
    await transaction.send({ topic: app.topic.name, messages });
    return transaction;
  }
  // Four zero bytes are the integer 0, and also the key of the marker that ends an aborted transaction.
  const zero = Buffer.alloc(4);
  const first = await begin({ key: zero, value: "aborted1" }, { key: "a", value: "aborted2" });
  const second = await begin({ key: "a", value: "aborted3" });
  const third = await begin({ key: zero, value: "committed1" }, { key: "a", value: "committed2" });
  await Promise.all([first.abort(), second.abort(), third.commit()]);
  await (await begin({ key: "a", value: "aborted4" })).abort();

  const group = await app.consuming({ before: (name) => name });
  await expect.poll(() => group.calls).toContain("committed2");
  await group.drained();
  expect(group.calls.toSorted()).toEqual(["committed1", "committed2"]);
});

test("Avro that the registry's own client wrote with an older schema is read with the newer", async () => {
  const app = await application();
  const [name, registry] = [unique("evolved"), new SchemaRegistry({ host: env.LACRE_REGISTRY_URL })];
  const older = { type: "record", name: "Order", namespace: "shop", fields: [{ name: "total", type: "int" }] };
  const newer = {
    ...older,
    fields: [
      { name: "total", type: "long" },
      { name: "note", type: "string", default: "" },
    ],
  };
  await app.streaming.topic({ name, schema: older });
  const id = await registry.getLatestSchemaId(`${name}-value`);
  await produce(name, [{ key: "a", value: await registry.encode(id, { total: 7 }) }]);

  const [topic, seen] = [await app.streaming.topic({ name, schema: newer }), []];
  const publish = (value) => app.database.transaction((tx) => topic.publish(tx, { key: "a", value }));
  await publish({ total: 2n ** 60n + 1n, note: "large" });
  await expect(publish({ total: "7", note: "" })).rejects.toThrow("total must be long");
  await topic.consume({ group: app.group().name, handler: ({ value }) => seen.push({ ...value }) });
  await expect
    .poll(() => seen)
    .toEqual([
      { total: 7, note: "" },
      { total: 2n ** 60n + 1n, note: "large" },
    ]);
});
