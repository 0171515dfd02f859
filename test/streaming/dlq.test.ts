import { join } from "node:path";
import { reject } from "lacre/streaming";
import { expect, test } from "vitest";
import { application, failOn, names, newDatabase, running } from "../support/application.js";
import { cliFor } from "../support/cli.js";
import { scratch, scratchFile, unique } from "../support/stack.js";

/** The command as another team has it: no local stack, and no setting but its database. */
const cliOf = ({ url }) => cliFor(join(scratch, "no-home"), { LACRE_DATABASE_URL: url });

async function deadLetters(events, options = {}) {
  const app = await application(options);
  const failing = new Set(events);
  const group = await app.consuming({ retry: { attempts: 1 }, before: failOn(failing) });
  await app.publish(events);
  await group.dead(events.length);
  return { app, group, failing, cli: cliOf(app) };
}

test("10,000 dead letters read as three causes, and one cause is redriven alone", async () => {
  const app = await application({ partitions: 2 });
  const errors = [
    (n) => `Customer c-${n} has no account "${n.toString(36)}x"`,
    (n) => `Timed out after ${n} ms on 10.0.${n % 250}.7:5432`,
    () => `Order ${crypto.randomUUID()} was refused with HTTP 409`,
  ];
  const group = app.group();
  let broken = true;
  await app.topic.consume({
    group: group.name,
    handler: ({ key }) => (broken ? reject(errors[Math.min(2, key.slice(1) % 5)](Number(key.slice(1)))) : undefined),
  });
  await app.publish([...names(10_000, 1), "k0-2", "k0-3"]);
  await expect.poll(group.status, { interval: 300 }).toMatchObject({ dead: 10_000, parked: 2 });

  const cli = cliOf(app);
  const causes = await cli.json(["dlq", "stats"]);
  expect(causes.map(({ count }) => count)).toEqual([6_000, 2_000, 2_000]);
  const customers = causes.find(({ error }) => error.startsWith("Customer"));
  expect(Object.keys(customers)).toEqual(["cause", "group", "error", "count", "waiting", "firstAt", "lastAt"]);
  expect(customers).toMatchObject({ group: group.name, waiting: 2 });
  expect(await cli.ok(["dlq", "stats"])).toMatch(/^CAUSE +GROUP +DEAD.*\n\w{8} .* 6,000 .*HTTP 409\n/);
  expect((await cli.run(["dlq", "list"])).stderr).toContain("the first 50");

  broken = false;
  const redriven = await cli.json(["dlq", "redrive", "--cause", customers.cause, "--wait"]);
  expect(redriven).toEqual({ count: 2_000, succeeded: 2_000, deadAgain: 0 });
  await expect.poll(group.status).toMatchObject({ dead: 8_000, parked: 0 });
});

test("show gives the decoded payload, the headers, every attempt's error and what waits", async () => {
  const app = await application({ format: "avro" });
  const group = await app.consuming({ before: (_, { attempt }) => Promise.reject(new Error(`Try ${attempt}\x1b[2J`)) });
  const event = { key: "a", value: { name: "ação" }, headers: { origin: "loja" } };
  await app.database.transaction((tx) => app.topic.publish(tx, [event, event]));
  await group.dead();

  const cli = cliOf(app);
  const [letter] = await cli.json(["dlq", "list"]);
  expect(Object.keys(letter).join(" ")).toBe("id group topic key attempts error cause deadAt waiting");
  const shown = await cli.json(["dlq", "show", letter.id]);
  expect(shown).toMatchObject({ ...letter, waiting: 1, payload: { name: "ação" }, headers: { origin: "loja" } });
  expect(shown.errors.map(({ attempt, error }) => `${attempt} ${error[4]}`)).toEqual(["1 1", "2 2", "3 3"]);
  expect(shown.behind).toHaveLength(1);

  const text = await cli.ok(["dlq", "show", letter.id]);
  for (const part of ['"name": "ação"', "loja", "Try 1", "Try 3", "Behind it: 1 message"]) expect(text).toContain(part);
  expect(text).not.toContain("\x1b");
  expect(await cli.run(["dlq", "show", "999"])).toMatchObject({ status: 1, stdout: "" });
});

test("each filter selects, and a dry run changes nothing", async () => {
  const { app, group, cli } = await deadLetters(["a1", "b1", "c1"]);
  await app.query("UPDATE lacre_streaming.parked SET dead_at = '2026-03-31 12:00Z' WHERE key = 'a'");
  const cases = [
    [["--group", group.name, "--topic", app.topic.name], "abc"],
    [["--group", "other"], ""],
    [["--topic", "other"], ""],
    [["--key", "b"], "b"],
    [["--error", "HANDLE C1"], "c"],
    [["--error", "%"], ""],
    [["--since", "1h"], "bc"],
    [["--since", "2026-03-31T11:00Z", "--until", "2026-03-31T10:00-03:00"], "a"],
  ];
  for (const [filter, keys] of cases) {
    const listed = await cli.json(["dlq", "list", ...filter]);
    expect(
      listed
        .map(({ key }) => key)
        .toSorted()
        .join(""),
      filter.join(" "),
    ).toBe(keys);
  }
  expect(await cli.json(["dlq", "redrive", "--all", "--limit", "2", "--dry-run"])).toEqual({ count: 2 });
  expect(await cli.json(["dlq", "discard", "--key", "a", "--reason", "x", "--dry-run"])).toEqual({ count: 1 });
  expect([(await group.letters()).length, await cli.json(["dlq", "history"])]).toEqual([3, []]);
});

test("a decision says what it is about, and is recorded with who and why", async () => {
  const { app, group, cli } = await deadLetters(["a1", "b1"]);
  await app.publish(["a2"]);
  const idOf = Object.fromEntries((await group.letters()).map(({ key, id }) => [key, id]));
  expect(await cli.run(["dlq", "redrive"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--all") });
  expect(await cli.run(["dlq", "discard", idOf.a])).toMatchObject({ status: 2 });
  expect(await cli.run(["dlq", "discard", idOf.a, "--reason", " "])).toMatchObject({ status: 2 });

  await cli.ok(["dlq", "discard", idOf.a, "--reason", "A test order", "--actor", "night shift"]);
  await group.handled("a2");
  expect(await group.applied()).toEqual(["a2"]);
  const again = await cli.run(["dlq", "redrive", idOf.a, idOf.b, "--reason", "Fixed", "--wait", "--json"]);
  expect([again.status, JSON.parse(again.stdout)]).toEqual([
    1,
    { count: 1, missing: [idOf.a], succeeded: 0, deadAgain: 1 },
  ]);
  expect(await cli.json(["dlq", "history"])).toMatchObject([
    { action: "redrive", id: idOf.b, reason: "Fixed", actor: expect.stringMatching(/./) },
    { action: "discard", id: idOf.a, reason: "A test order", actor: "night shift", error: "Cannot handle a1" },
  ]);
});

test("a corrected payload is checked against the schema, and delivered in the original's place", async () => {
  const { app, group, cli } = await deadLetters(["a1", "b1"], { format: "avro" });
  await app.publish(["a3"]);
  const redrive = (text, filter = ["--key", "a"]) =>
    cli.run(["dlq", "redrive", ...filter, "--payload", scratchFile(text)]);
  for (const [text, cause] of [
    ['{"name": 7}', "name must be string"],
    ['{"name": "a2", "nome": "a2"}', "no field nome"],
    ['{"name": "a2",}', "not JSON"],
    [Buffer.from('{"name": "é"}', "latin1"), "UTF-8"],
    [`"${"x".repeat(2e6)}"`, "over 1000000 bytes"],
  ]) {
    expect(await redrive(text)).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
  }
  expect((await redrive('{"name": "a2"}', ["--all"])).stderr).toContain("2 match");
  expect(await group.letters()).toHaveLength(2);

  expect(await redrive('\uFEFF{\r\n  "name": "a2"\r\n}\r\n')).toMatchObject({ status: 0 });
  await group.handled("a3");
  expect(await group.applied()).toEqual(["a2", "a3"]);
  expect(await cli.json(["dlq", "history"])).toMatchObject([{ corrected: true }]);
});

test("a slow redrive that is interrupted reports what it did, and the next run takes the rest", async () => {
  const { group, failing, cli } = await deadLetters(names(200, 1));
  failing.clear();
  const slow = running(cli.begin(["dlq", "redrive", "--all", "--rate", "5", "--json"]));
  await group.reaches(2);
  slow.child.kill("SIGINT");
  const { status, stdout, stderr } = await slow.ended;
  const { count, interrupted } = JSON.parse(stdout);
  expect([status, interrupted, (await group.letters()).length]).toEqual([1, true, 200 - count]);
  expect(stderr).toMatch(/Redriving [█░]+ \d+\/200/);

  expect(await cli.json(["dlq", "redrive", "--all"])).toEqual({ count: 200 - count });
  await group.drained();
  expect((await group.applied()).toSorted()).toEqual(names(200, 1).toSorted());
});

test("a group is paused and resumed, and the list shows why, its lag and the outbox's age", async () => {
  const { app, group } = await deadLetters(["a1"]);
  const cli = cliOf(app);
  await cli.ok(["group", "pause", group.name, "--reason", "Upgrade", "--actor", "ops"]);
  await app.publish(["b1", "b2"]);
  await expect.poll(group.status).toMatchObject({ lag: 2 });
  expect(await cli.json(["group", "list"])).toMatchObject([
    { group: group.name, lag: null, dead: 1, paused: true, reason: "Upgrade", pausedBy: "ops" },
  ]);

  await group.stop();
  const restarted = await app.consuming({ group: group.name });
  await expect.poll(() => app.query("SELECT paused FROM lacre_streaming.live_partitions")).toEqual([{ paused: true }]);
  expect(restarted.calls).toEqual([]);
  await cli.ok(["group", "resume", group.name]);
  await group.handled("b2");

  await app.query(
    `INSERT INTO lacre_streaming.outbox (topic, headers, size, created_at) VALUES ($1, '\\x00', 1, now() - interval '3 h')`,
    [unique("absent")],
  );
  expect(await cli.ok(["group", "list"])).toMatch(
    / 0 +1 +running\n\nThe outbox's oldest event, for absent-\w+, is 3h old/,
  );
  expect(await cli.run(["group", "pause", "nobody"])).toMatchObject({ status: 1 });
});

test("on a database without the library's tables, it says so", async () => {
  const { status, stderr } = await cliOf({ url: await newDatabase() }).run(["dlq", "list"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("Is LACRE_DATABASE_URL the application's database?")]);
});
