import { setTimeout } from "node:timers/promises";
import { connect, pgDatabase } from "lacre/streaming";
import { expect, test } from "vitest";
import { withAdmin } from "../../lib/streaming/kafka/admin.js";
import { application, byKey, failOn, gate, names } from "../support/application.js";
import { start } from "../support/cli.js";
import { kafka, produce } from "../support/kafka.js";
import { env, unique } from "../support/stack.js";

test("importing the library loads nothing of the platform", async () => {
  const script = `
    import { Session } from "node:inspector";
    const session = new Session();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => console.log(params.url));
    session.post("Debugger.enable");
    await import("lacre/streaming");`;
  const loaded = (await start(["--input-type=module", "-e", script], {}).ended).stdout.split("\n");
  const ours = loaded.filter((url) => url.includes("/dist/") && !url.includes("/node_modules/"));
  expect(ours.length).toBeGreaterThan(20);
  expect(ours.filter((url) => !url.includes("/dist/lib/streaming/"))).toEqual([]);
  expect(loaded.filter((url) => /node_modules\/(@prisma|koa|minio|pdf-lib|zod|pino|commander)\//.test(url))).toEqual(
    [],
  );
});

test("a process that closes finishes what is in flight, exits by itself, and leaves nothing to repeat", async () => {
  const app = await application({ partitions: 2 });
  const [group, events] = [app.group(), names(100, 10)];
  await app.publish(events);
  const worker = app.worker({ group, relay: true, workMs: 300 });
  await group.reaches(100);
  worker.child.kill("SIGTERM");
  expect(await worker.ended).toMatchObject({ status: 0, stderr: "" });
  expect((await group.applied()).toSorted()).toEqual(worker.calls().toSorted());

  const next = await app.consuming({ group: group.name });
  await group.drained();
  expect(next.calls.length).toBeGreaterThan(0);
  expect(byKey([...worker.calls(), ...next.calls])).toEqual(byKey(events));
});

test("a rebalance repeats no call of the handler", async () => {
  const app = await application({ partitions: 4 });
  const [group, calls, events] = [app.group(), [], names(100, 30)];
  let slow = true;
  const join = () =>
    app.topic.consume({
      group: group.name,
      concurrency: 8,
      async handler({ value }) {
        calls.push(value.name);
        if (slow) await setTimeout(Math.random() * 100);
      },
    });
  await app.publish(events);
  await join();
  await expect.poll(() => calls.length).toBeGreaterThan(50);
  await join();
  expect(calls.length).toBeLessThan(events.length);
  slow = false;
  await group.drained();
  expect(byKey(calls)).toEqual(byKey(events));
});

test("a backlog far larger than the process's memory stays in Kafka", async () => {
  const app = await application({ format: "bytes", topic: { config: { "compression.type": "uncompressed" } } });
  const megabyte = Array.from({ length: 10 }, (_, index) => ({ key: `k${index}`, value: Buffer.alloc(90_000) }));
  for (let sent = 0; sent < 200; sent++) await produce(app.topic.name, megabyte);

  const group = app.group();
  const script = `
    import { connect, pgDatabase } from "lacre/streaming";
    import pg from "pg";
    const [brokers, connectionString, name, group] = process.argv.slice(1);
    const streaming = await connect({ brokers: [brokers], database: pgDatabase(new pg.Pool({ connectionString })) });
    let [handled, most] = [0, 0];
    await (await streaming.topic({ name, format: "bytes" })).consume({ group, concurrency: 1, async handler() {
      await new Promise((resolve) => setTimeout(resolve, 2));
      if (++handled % 100 > 0) return;
      gc();
      most = Math.max(most, process.memoryUsage().arrayBuffers);
      if (handled === 2000) process.stdout.write(String(most), () => process.exit());
    } });`;
  const args = [env.LACRE_KAFKA_BROKERS, app.url, app.topic.name, group.name];
  const { stdout, stderr } = await start(["--expose-gc", "--input-type=module", "-e", script, ...args], {}).ended;
  expect(stderr).toBe("");
  expect(Number(stdout)).toBeGreaterThan(0);
  expect(Number(stdout)).toBeLessThan(80e6);
});

test("finished rows are pruned at once, and inbox rows when Kafka can no longer deliver their events", async () => {
  const app = await application();
  const failing = new Set(["a1"]);
  let group = await app.consuming({ before: failOn(failing) });
  const count = async (table) => (await app.query(`SELECT FROM lacre_streaming.${table}`)).length;
  await app.publish(["a1", "a2", "b1"]);
  await group.dead();
  failing.clear();
  await app.streaming.deadLetters.redrive({ all: true });
  await group.drained();
  await expect.poll(() => count("parked")).toBe(0);

  // A consumer prunes when it starts, and then hourly.
  async function prune() {
    await group.stop();
    group = await app.consuming({ group: group.name });
  }
  const mark = async () => (await app.query("SELECT prune_at_offset::int AS at FROM lacre_streaming.partitions"))[0].at;
  await app.publish(["c1"]);
  await group.drained();
  await prune();
  await expect.poll(mark).toBe(4);
  await app.query(
    "UPDATE lacre_streaming.inbox SET applied_at = now() - interval '2 days' WHERE event_id <> (SELECT min(event_id) FROM lacre_streaming.inbox)",
  );
  await prune();
  await group.stop();
  expect(await count("inbox")).toBe(4);

  const partitions = [{ partition: 0, offset: "4" }];
  await withAdmin(kafka, async (admin) => {
    await admin.fetchTopicOffsets(app.topic.name);
    await admin.deleteTopicRecords({ topic: app.topic.name, partitions });
  });
  await prune();
  await expect.poll(() => count("inbox")).toBe(1);
});

test("when the topic is made again, its records are not mistaken for those that were parked", async () => {
  const app = await application();
  const failing = new Set(["a1"]);
  const first = await app.consuming({ before: failOn(failing) });
  await app.publish(["b1", "b2", "a1", "a2"]);
  await first.dead();
  await first.stop();

  await withAdmin(kafka, (admin) => admin.deleteTopics({ topics: [app.topic.name] }));
  await expect.poll(() => withAdmin(kafka, (admin) => admin.listTopics())).not.toContain(app.topic.name);
  await app.streaming.topic({ name: app.topic.name, format: "json", partitions: 1 });
  await app.publish(["a3", "b3"]);
  await app.consuming({ group: first.name });
  await first.handled("b3");
  await app.streaming.deadLetters.redrive({ all: true });
  await first.handled("a3");
  expect(byKey(await first.applied())).toEqual({ a: ["a1", "a2", "a3"], b: ["b1", "b2", "b3"] });
});

test("one group reads several topics, and stop waits for a running handler", async () => {
  const app = await application();
  const other = await app.streaming.topic({ name: unique("other"), format: "bytes" });
  const [seen, slow] = [[], gate()];
  const { stop } = await app.streaming.consume({
    group: app.group().name,
    topics: [app.topic, other],
    handler: async ({ topic, headers }) =>
      seen.push([topic, headers.origin]) && (await slow.opened, seen.push("ended")),
  });
  await app.publish(["a1"]);
  await app.database.transaction((tx) => other.publish(tx, { key: "a", value: "x", headers: { origin: "loja" } }));
  await expect
    .poll(() => seen.toSorted())
    .toEqual([
      [app.topic.name, undefined],
      [other.name, "loja"],
    ]);

  const stopped = stop().then(() => seen.push("stopped"));
  await app.query("SELECT");
  slow.open();
  await stopped;
  expect(seen.slice(2)).toEqual(["ended", "ended", "stopped"]);
});

test("with provision: false it creates nothing, and names what is missing", async () => {
  const app = await application();
  const connection = { brokers: [env.LACRE_KAFKA_BROKERS], registryUrl: env.LACRE_REGISTRY_URL };
  const streaming = await connect({ ...connection, database: pgDatabase(app.pool), provision: false });
  const name = unique("absent");
  await expect(streaming.topic({ name, schema: '"string"' })).rejects.toThrow(`version of ${name}-value`);
  const topic = await streaming.topic({ name, format: "json" });
  await expect(topic.consume({ group: "g", handler() {} })).rejects.toThrow(`Kafka does not have ${name}`);
});

test("an idle connection sets no timers", async () => {
  const script = `
    import { createKafka } from "./dist/lib/streaming/kafka/client.js";
    const admin = createKafka({ brokers: [process.argv[1]] }).admin();
    await admin.listTopics();
    const later = setTimeout;
    let timers = 0;
    globalThis.setTimeout = (...args) => (timers++, later(...args));
    later(() => process.stdout.write("set " + timers, () => process.exit()), 200);`;
  const { stdout } = await start(["--input-type=module", "-e", script, env.LACRE_KAFKA_BROKERS], {}).ended;
  expect(stdout).toBe("set 0");
});
