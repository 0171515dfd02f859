import { expect, test } from "vitest";
import { byKey, newDatabase, running } from "./support/application.js";
import { start } from "./support/cli.js";
import { newTopic, produce } from "./support/kafka.js";
import { env, lacre, newTenant, queryAt, whileDown } from "./support/stack.js";

const { LACRE_KAFKA_BROKERS, LACRE_REGISTRY_URL, LACRE_URL } = env;

test("the order service shows a key going dead, its neighbours flowing, and the redrive", async () => {
  const settings = { LACRE_KAFKA_BROKERS, LACRE_REGISTRY_URL, LACRE_DATABASE_URL: await newDatabase() };
  const { status, stdout, stderr } = await running(start(["dist/examples/orders.js"], settings)).ended;
  expect([status, stderr]).toEqual([0, ""]);
  const [before, after] = stdout
    .split('Dead: library, "There is no price for toner", with 2 orders held')
    .map((part) => byKey([...part.matchAll(/(\w+): order (\d) is invoiced/g)].map(([, key, number]) => key + number)));
  expect(before).toEqual({ bakery: ["bakery1", "bakery4", "bakery7"], school: ["school3", "school6", "school9"] });
  expect(after).toEqual({ library: ["library2", "library5", "library8"] });
  expect(await queryAt(settings.LACRE_DATABASE_URL, "SELECT FROM invoices")).toHaveLength(9);
});

test("the bridge applies Debezium's changes through the API, and outlasts the API being down", async () => {
  const [{ admin }, topic] = [await newTenant("admin"), await newTopic("personnel", { partitions: 3 })];
  const own = { LACRE_DATABASE_URL: await newDatabase() };
  const settings = { ...own, LACRE_KAFKA_BROKERS, LACRE_URL, LACRE_API_KEY: admin.key, BRIDGE_TOPIC: topic };
  const bridge = running(start(["dist/examples/directory-bridge.js"], settings));
  function change(table, op, row, wrap = (payload) => payload) {
    const envelope = { op, source: { table }, before: op === "d" ? row : null, after: op === "d" ? null : row };
    return { key: JSON.stringify({ table, id: row.id }), value: JSON.stringify(wrap(envelope)) };
  }
  const withSchema = (payload) => ({ schema: { type: "struct" }, payload });
  const role = { id: 70, person_id: 7, unit: "desk", title: "Atendente" };

  await produce(topic, [change("roles", "c", role), change("roles", "c", { ...role, id: 71, unit: "nowhere" })]);
  await expect.poll(() => bridge.output.stderr).toContain("will be retried");
  await produce(topic, [
    change("people", "r", { id: 7, name: "Conta Sete", email: "" }, withSchema),
    change("people", "u", { id: 7, name: "Conta Número Sete", email: "sete@example.org" }),
    change("people", "d", { id: 8 }),
    change("payroll", "c", { id: 1 }),
  ]);
  await expect.poll(() => admin.client.role("70")).toMatchObject({ user: "7", unit: "desk", active: true });
  await expect.poll(() => admin.client.user("7")).toMatchObject({ name: "Conta Número Sete" });

  const status = async () => (await lacre.json(["group", "list"], own))[0];
  await whileDown(["api"], async () => {
    const deleted = change("roles", "d", { id: 70 });
    await produce(topic, [deleted, { key: deleted.key, value: null }]);
    await expect.poll(status).toMatchObject({ paused: true });
  });
  await expect.poll(status).toMatchObject({ lag: 0, parked: 0, dead: 1 });
  expect((await admin.client.role("70")).active).toBe(false);
  expect(await lacre.json(["dlq", "list"], own)).toMatchObject([{ error: expect.stringContaining("unit_not_found") }]);
  bridge.child.kill("SIGTERM");
  expect((await bridge.ended).status).toBe(0);
});
