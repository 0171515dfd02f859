import { unavailable } from "lacre/streaming";
import { describe, expect, test } from "vitest";
import { application, byKey, names, SETUPS } from "../support/application.js";
import { whileDown } from "../support/stack.js";

// With a single attempt, any that an outage cost would leave a dead letter.
const retry = { attempts: 1 };
const PAUSED = expect.objectContaining({ message: "The group is paused by an outage" });

async function expectAllApplied(group, events) {
  await group.drained();
  expect(byKey(await group.applied())).toEqual(byKey(events));
  await expect.poll(group.status).toMatchObject({ dead: 0, paused: false });
}

describe("an outage is not poison", () => {
  test.each(SETUPS)("when the handler says that its service is down, with $format on $client", async (setup) => {
    const app = await application(setup);
    let down = true;
    const group = await app.consuming({
      retry,
      concurrency: 8,
      before: () => (down ? unavailable("The bank is down") : undefined),
    });
    await app.publish(names(100, 2));
    await expect.poll(group.status).toMatchObject({ paused: true, reason: "The bank is down", pausedBy: null });
    await expect.poll(() => group.calls.length).toBeGreaterThanOrEqual(8 + 3);
    expect(group.calls.length).toBeLessThan(30);

    down = false;
    await expectAllApplied(group, names(100, 2));
  });

  test("when the database restarts, on pg and on Prisma", async () => {
    const events = names(20, 100);
    const apps = [await application({ client: "pg" }), await application({ client: "prisma" })];
    const groups = await Promise.all(apps.map((app) => app.consuming({ retry, before: () => pace() })));
    let pace = () => new Promise((resolve) => setTimeout(resolve, 200));
    await Promise.all(apps.map((app) => app.publish(events)));
    await Promise.all(groups.map((group) => group.reaches(20)));
    await whileDown(["postgres"], async () => {
      for (const app of apps) await expect.poll(() => app.logs).toContainEqual(PAUSED);
      pace = () => undefined;
    });
    for (const group of groups) await expectAllApplied(group, events);
  });

  test("when the registry is down as a schema is first needed", async () => {
    const app = await application({ format: "avro" });
    const reader = await app.streaming.topic({ name: app.topic.name });
    const [group, seen] = [app.group(), []];
    await reader.consume({ group: group.name, retry, handler: ({ value }) => seen.push(value.name) });
    await whileDown(["registry"], async () => {
      await app.publish(["a1", "a2"]);
      await expect.poll(group.status).toMatchObject({ paused: true, reason: expect.stringContaining("registry") });
    });
    await group.drained();
    expect(seen).toEqual(["a1", "a2"]);
    expect(await group.letters()).toEqual([]);
  });
});
