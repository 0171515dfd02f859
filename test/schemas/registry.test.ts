import { expect, test } from "vitest";
import { Registry } from "../../lib/streaming/codecs/registry.js";
import { check, field, folderOf, ID, record, write } from "../support/schemas.js";
import { env, lacre, unique, whileDown } from "../support/stack.js";

const url = env.LACRE_REGISTRY_URL;
const registry = new Registry(url);
const order = (...fields) => record("Order", ID, ...fields);
const note = (type, fallback) => field("note", type, { default: fallback });
const publish = async (...args) => (await lacre.json(["schemas", "publish", ...args])).subjects;

const ask = (method, path, body = undefined) =>
  fetch(url + path, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
const versionsOf = async (topic) => (await ask("GET", `/subjects/${topic}-value/versions`)).json();

test("publish registers under <topic>-value with shared types inlined, sets the level, and is safe to repeat", async () => {
  const topic = unique("orders");
  const subject = `${topic}-value`;
  const money = record("Money", field("cents", "long"));
  const folder = folderOf({ [`${topic}.avsc`]: order(field("total", "Money")), "money.avsc": money });

  expect(await publish(folder, "--dry-run")).toMatchObject([{ subject, action: "new subject", id: null }]);
  expect(await registry.subjects()).not.toContain(subject);

  const [{ id }] = await publish(folder);
  expect((await registry.schema(id)).isValid({ id: "1", total: { cents: 5 } })).toBe(true);
  expect(await registry.levelOf(subject)).toBe("FULL_TRANSITIVE");
  expect(await publish(folder)).toMatchObject([{ action: "unchanged", id }]);

  write(folder, { "money.avsc": record("Money", field("cents", "long"), note("string", "")) });
  expect(await publish(folder, "--dry-run", "--level", "backward")).toMatchObject([{ action: "new version" }]);
  expect([await versionsOf(topic), await registry.levelOf(subject)]).toEqual([[1], "FULL_TRANSITIVE"]);
  await publish(folder, "--level", "backward");
  expect([await versionsOf(topic), await registry.levelOf(subject)]).toEqual([[1, 2], "BACKWARD_TRANSITIVE"]);
  expect(await publish(folder)).toMatchObject([{ action: "new level" }]);
  expect(await registry.levelOf(subject)).toBe("FULL_TRANSITIVE");
});

test("check holds a schema to every registered version, and publish then registers nothing at all", async () => {
  const [topic, other] = [unique("orders"), unique("another")];
  const folder = folderOf({});
  for (const schema of [order(note("string", "")), order()])
    await publish(write(folder, { [`${topic}.avsc`]: schema }));
  expect(await check(folder, "--registry", url)).toMatchObject({ status: 0, compared: 2 });

  write(folder, { [`${topic}.avsc`]: order(note("int", 0)), [`${other}.avsc`]: record("Other", ID) });
  expect(await check(folder, "--registry", url, "--level", "backward")).toMatchObject({
    status: 1,
    problems: [{ path: "note", against: `${topic}-value version 1` }],
  });
  for (const flags of [["--dry-run"], []]) {
    const { status, stderr } = await lacre.run(["schemas", "publish", folder, ...flags]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/from string to int[^]*Nothing was published/)]);
  }
  expect(await versionsOf(topic)).toEqual([1, 2]);
  expect(await registry.subjects()).not.toContain(`${other}-value`);
});

test("a version that another tool registered with references is compared whole", async () => {
  const [topic, part] = [unique("orders"), unique("money")];
  const money = (type) => record("Money", field("cents", type));
  const schema = order(field("total", "shop.Money"));
  await ask("POST", `/subjects/${part}/versions`, { schema: JSON.stringify(money("long")) });
  const references = [{ name: "shop.Money", subject: part, version: 1 }];
  await ask("POST", `/subjects/${topic}-value/versions`, { schema: JSON.stringify(schema), references });

  const folder = folderOf({ [`${topic}-value.avsc`]: schema, "money.avsc": money("int") });
  expect((await check(folder, "--registry", url)).found).toEqual([`${topic}-value.avsc total.cents`]);
});

test("a registry that is down, or an address that is none, is exit 2 and shows no password", async () => {
  const folder = folderOf({ "order.avsc": order() });
  expect(await check(folder, "--registry", env.LACRE_URL)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("is not a schema registry"),
  });
  const withPassword = Object.assign(new URL(url), { username: "ci", password: "hunter2" }).href;
  const { status, stderr } = await whileDown(["registry"], () => check(folder, "--registry", withPassword));
  expect([status, stderr]).toEqual([2, expect.stringContaining("is not answering")]);
  expect(stderr).not.toContain("hunter2");
});

test("a service whose schema is missing refuses to start, names it, and does not register it", async () => {
  const subject = "document.captured-value";
  // Starting them again migrates, which publishes it.
  await whileDown(["api", "workers"], async () => {
    expect((await ask("DELETE", `/subjects/${subject}`)).ok).toBe(true);
    for (const role of ["api", "seal"]) {
      const { status, stderr } = await lacre.run(["serve", role, "--port", new URL(env.LACRE_URL).port]);
      expect([status, stderr]).toEqual([2, expect.stringMatching(`${subject}.*lacre schemas publish`)]);
    }
    expect(await registry.subjects()).not.toContain(subject);
  });
  expect(await registry.subjects()).toContain(subject);
});
