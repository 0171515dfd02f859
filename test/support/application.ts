import { connect } from "lacre/streaming";
import { expect, onTestFinished } from "vitest";
import { start } from "./cli.js";
import { eventOf, nameOf, openClient, topicOptions, writeRow } from "./clients.js";
import { env, queryAt, sql, unique } from "./stack.js";

/** Between them, every format and both database clients. */
export const SETUPS = [
  { client: "pg", format: "avro" },
  { client: "prisma", format: "json" },
  { client: "pg", format: "bytes" },
];

/** An empty database, dropped when the test ends. */
export async function newDatabase() {
  const name = unique("app").replace("-", "_");
  await sql(`CREATE DATABASE ${name}`);
  onTestFinished(async () => void (await sql(`DROP DATABASE ${name} WITH (FORCE)`)));
  return Object.assign(new URL(env.LACRE_ADMIN_DATABASE_URL), { pathname: name }).href;
}

/** `each` events for each of `keys` keys, interleaved. */
export const names = (keys, each, from = 1) =>
  Array.from({ length: keys * each }, (_, index) => `k${index % keys}-${from + Math.floor(index / keys)}`);

/** Equal for two lists if they have the same names as often, and each key's in the same order. */
export function byKey(list) {
  const keys = {};
  for (const name of list) (keys[eventOf(name).key] ??= []).push(name);
  return keys;
}

/** A program, ended when the test is. */
export function running(begun) {
  onTestFinished(async () => {
    begun.child.kill("SIGKILL");
    await begun.ended;
  });
  return begun;
}

/** Somebody's application on the library alone, with a database and a topic of its own. */
export async function application({ client = "pg", format = "json", partitions = 1, relay = true, ...options } = {}) {
  const url = await newDatabase();
  const { pool, database } = openClient(client, url);
  const connection = { brokers: [env.LACRE_KAFKA_BROKERS], registryUrl: env.LACRE_REGISTRY_URL, ...options.kafka };
  const logs = [];
  const log = (fields, message) => logs.push({ ...fields, message });
  const streaming = await connect({ ...connection, database, logger: { info: log, warn: log, error: log } });
  onTestFinished(() => streaming.close().then(() => pool.end()));
  await streaming.migrate();
  const query = (text, values = []) => queryAt(url, text, values);
  await query("CREATE TABLE applied (id serial, group_name text, key text, name text, attempt int, pid int)");
  const declared = { ...topicOptions(unique("events"), format, partitions), ...options.topic };
  const topic = await streaming.topic(declared);
  if (relay) await streaming.relay();

  function groupNamed(name) {
    const rows = () => database.query("SELECT * FROM applied WHERE group_name = $1 ORDER BY id", [name]);
    const applied = async () => (await rows()).map((row) => row.name);
    const letters = () => streaming.deadLetters.list({ group: name });
    return {
      name,
      rows,
      applied,
      letters,
      status: async () => (await streaming.groups.list()).find(({ group }) => group === name),
      reaches: (count) => expect.poll(async () => (await rows()).length).toBeGreaterThanOrEqual(count),
      handled: (event) => expect.poll(applied).toContain(event),
      dead: (count = 1) => expect.poll(letters).toHaveLength(count).then(letters),
      /** Everything published is finished, and Kafka knows. */
      drained: () => expect.poll(groupNamed(name).status).toMatchObject({ lag: 0, parked: 0, outboxAgeMs: null }),
    };
  }

  /** A group that writes a row for each message, unless `before` throws or returns an outcome. */
  async function consuming({ before, group = unique("group"), ...settings } = {}) {
    const calls = [];
    const { stop } = await topic.consume({
      group,
      retry: { attempts: 3, firstDelayMs: 10 },
      ...settings,
      async handler(message) {
        calls.push(nameOf(message));
        const outcome = await before?.(nameOf(message), message);
        return outcome ?? message.transaction((tx) => writeRow(database, tx, group, message));
      },
    });
    return { ...groupNamed(group), calls, stop };
  }

  /** Another process of the application. See worker.js. */
  function worker({ group, sessionTimeoutMs = 2_000, retry, ...behaviour }) {
    const consume = group && { group: group.name, sessionTimeoutMs, retry };
    const settings = { client, url, connection, topic: declared, consume, ...behaviour };
    const begun = running(start(["test/support/worker.js", JSON.stringify(settings)], {}));
    return {
      ...begun,
      says: (line) => expect.poll(() => begun.output.stdout, { interval: 10 }).toContain(`${line}\n`),
      calls: () => [...begun.output.stdout.matchAll(/^handling (.*)$/gm)].map(([, name]) => name),
    };
  }

  const publishIn = (tx, list) =>
    topic.publish(
      tx,
      list.map((name) => eventOf(name, format)),
    );
  return {
    url,
    pool,
    database,
    streaming,
    topic,
    logs,
    query,
    consuming,
    worker,
    publishIn,
    publish: (list) => database.transaction((tx) => publishIn(tx, list)),
    group: () => groupNamed(unique("group")),
    outboxSize: async () => (await database.query("SELECT count(*)::int FROM lacre_streaming.outbox"))[0].count,
  };
}

/** A `before` that throws for the names in `failing`, which a test may change. */
export const failOn = (failing) => (name) => {
  if (failing.has(name)) throw new Error(`Cannot handle ${name}`);
};

export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}
