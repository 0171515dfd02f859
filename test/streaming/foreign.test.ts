import { join } from "node:path";
import { expect, test } from "vitest";
import { application, running } from "../support/application.js";
import { cliFor } from "../support/cli.js";
import { newTopic, produce, recordsOf } from "../support/kafka.js";
import { env, scratch } from "../support/stack.js";

const cli = cliFor(join(scratch, "no-home"), { LACRE_KAFKA_BROKERS: env.LACRE_KAFKA_BROKERS });

function spring(topic, partition, offset) {
  const [int, long] = [Buffer.alloc(4), Buffer.alloc(8)];
  int.writeInt32BE(partition);
  long.writeBigInt64BE(BigInt(offset));
  return {
    "kafka_dlt-original-topic": topic,
    "kafka_dlt-original-partition": int,
    "kafka_dlt-original-offset": long,
    "kafka_dlt-original-consumer-group": "billing",
    "kafka_dlt-exception-fqcn": "org.springframework.kafka.listener.ListenerExecutionFailedException",
    "kafka_dlt-exception-cause-fqcn": "java.lang.IllegalStateException",
    "kafka_dlt-exception-message": `No order ${offset}`,
  };
}

const kafkaConnect = (topic) => ({
  "__connect.errors.topic": topic,
  "__connect.errors.partition": "1",
  "__connect.errors.offset": "12",
  "__connect.errors.connector.name": "warehouse",
  "__connect.errors.exception.class.name": "org.apache.kafka.connect.errors.DataException",
  "__connect.errors.exception.message": "Unknown magic byte",
});

const numbered = (count, headers) => Array.from({ length: count }, (_, n) => ({ value: String(n), headers }));
const numbersIn = async (topic) => (await recordsOf(topic)).map(({ value }) => Number(value));

test("Spring's and Connect's records go back unchanged to their partitions, once, with a warning", async () => {
  const app = await application({ format: "bytes", partitions: 3 });
  const reader = await app.consuming({ before: (name) => name });
  const [origin, dlt] = [app.topic.name, await newTopic("dlt")];
  const [key, value] = [Buffer.from([0, 0xff]), Buffer.from([0, 0, 0, 0, 9, 0xfe])];
  await produce(dlt, [
    { key, value, headers: { ...spring(origin, 2, 300), own: ["a", "b"] } },
    { key: null, value: null, headers: kafkaConnect(origin) },
  ]);
  const dlq = (...args) => ["dlq", ...args, "--kafka-topic", dlt];

  expect(await cli.json(dlq("list"))).toMatchObject([
    { id: "0:0", group: "billing", topic: origin, error: "java.lang.IllegalStateException: No order 300" },
    { id: "0:1", group: "connect-warehouse", topic: origin, key: null },
  ]);
  expect(await cli.json(dlq("show", "0:0"))).toMatchObject({ partition: 2, offset: 300 });
  expect(await cli.json(dlq("stats", "--error", "magic"))).toMatchObject([{ count: 1 }]);
  expect(await cli.json(dlq("redrive", "--all", "--dry-run"))).toMatchObject({ count: 2 });
  expect(await recordsOf(origin)).toEqual([]);

  const { status, stderr } = await cli.run(dlq("redrive", "--all", "--reason", "Deployed", "--actor", "ops"));
  expect([status, stderr]).toEqual([0, expect.stringMatching(new RegExp(`every group on ${origin}.*${reader.name}`))]);
  expect(await cli.json(dlq("redrive", "--all"))).toEqual({ count: 0 });
  expect((await recordsOf(origin)).map((each) => [each.partition, each.key, each.value, each.headers])).toEqual([
    [1, null, null, {}],
    [2, key, value, { own: [Buffer.from("a"), Buffer.from("b")] }],
  ]);
  expect(await cli.json(dlq("list"))).toEqual([]);
  expect(await cli.json(dlq("history", "0:0"))).toMatchObject([
    { action: "redrive", actor: "ops", reason: "Deployed" },
  ]);
});

test("a record that names no topic stays until --origin-header or --to does, and a discarded one never goes", async () => {
  const [origin, dlt] = [await newTopic("origin"), await newTopic("dlt")];
  await produce(dlt, [{ value: "0", headers: { "x-from": origin } }, { value: "1" }, { value: "2" }]);
  const dlq = (...args) => cli.run(["dlq", ...args, "--kafka-topic", dlt]);

  expect(await dlq("redrive", "--all")).toMatchObject({ status: 1, stderr: expect.stringContaining("Left 3 records") });
  expect(await dlq("redrive", "--all", "--to", "misspelt")).toMatchObject({ status: 2 });
  await dlq("discard", "0:1", "--reason", "Junk");
  await dlq("redrive", "--all", "--origin-header", "x-from");
  expect(await numbersIn(origin)).toEqual([0]);
  await dlq("redrive", "--all", "--to", origin);
  expect(await numbersIn(origin)).toEqual([0, 2]);
});

test("a run stops at the offsets that it saw, even when it feeds its own topic", async () => {
  const dlt = await newTopic("dlt");
  await produce(dlt, numbered(30));
  const result = await cli.json(["dlq", "redrive", "--all", "--kafka-topic", dlt, "--to", dlt, "--rate", "100"]);
  expect([result.count, (await recordsOf(dlt)).length]).toEqual([30, 60]);
});

test("runs that are killed, or that overlap, send nothing twice and lose nothing", async () => {
  const [origin, dlt] = [await newTopic("origin"), await newTopic("dlt")];
  await produce(dlt, numbered(300, spring(origin, 0, 1)));
  const redrive = ["dlq", "redrive", "--all", "--kafka-topic", dlt];
  async function begin() {
    const before = (await numbersIn(origin)).length;
    const run = running(cli.begin([...redrive, "--rate", "20"]));
    await expect.poll(async () => (await numbersIn(origin)).length).toBeGreaterThan(before + 4);
    return run;
  }
  (await begin()).child.kill("SIGKILL");
  const overtaken = await begin();
  await cli.ok(redrive);
  expect(await overtaken.ended).toMatchObject({ status: 2, stderr: expect.stringContaining("Another run") });
  await expect.poll(() => numbersIn(origin)).toEqual(numbered(300).map(({ value }) => Number(value)));
});

test("the copies of Lacre's own dead letters are refused, since their keys would stay held", async () => {
  const app = await application();
  const group = await app.consuming({ retry: { attempts: 1 }, before: () => Promise.reject(new Error("No")) });
  await app.publish(["a1"]);
  const copies = `${app.topic.name}.${group.name}.dlq`;
  await expect.poll(() => recordsOf(copies)).toHaveLength(1);
  const refused = await cli.run(["dlq", "redrive", "--all", "--kafka-topic", copies, "--to", app.topic.name]);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining("Lacre's own dead letters") });
});
