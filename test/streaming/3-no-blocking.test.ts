import { describe, expect, test } from "vitest";
import { application, byKey, failOn, gate, names, SETUPS } from "../support/application.js";

describe("a failing or slow key delays no other key", () => {
  test.each(SETUPS)("on its own partition, with $format on $client", async (setup) => {
    const app = await application(setup);
    const slow = gate();
    const group = await app.consuming({
      concurrency: 2,
      retry: { attempts: 2, firstDelayMs: 3_600_000 },
      before: (name) => (name === "slow1" ? slow.opened : failOn(new Set(["bad1"]))(name)),
    });
    await app.publish(["slow1", "bad1", "slow2", "bad2", ...names(10, 10)]);
    await group.reaches(100);
    expect(byKey(await group.applied())).toEqual(byKey(names(10, 10)));

    slow.open();
    await group.handled("slow2");
    expect(byKey(group.calls).bad).toEqual(["bad1"]);
  });

  test("when more waits behind the slow key than the consumer keeps in memory", async () => {
    const app = await application();
    const slow = gate();
    const seen = [];
    await app.topic.consume({
      group: app.group().name,
      timeoutMs: 180_000,
      handler: async ({ value: { name } }) => seen.push(name === "k0-1" ? await slow.opened.then(() => name) : name),
    });
    await app.publish([...names(1, 60_000), "other1"]);
    await expect
      .poll(() => seen)
      .toEqual(["other1"])
      .finally(slow.open);

    await expect.poll(() => seen.length).toBe(60_001);
    expect(seen.slice(1)).toEqual(names(1, 60_000));
  });

  test.each(SETUPS.slice(0, 2))("a handler that hangs is aborted, and its writes undone, on $client", async (setup) => {
    const app = await application(setup);
    const [group, signals] = [app.group(), []];
    await app.topic.consume({
      group: group.name,
      concurrency: 1,
      timeoutMs: 300,
      retry: { attempts: 2, firstDelayMs: 0 },
      handler: (message) =>
        message.transaction(async (tx) => {
          const { name } = message.value;
          await app.database.query("INSERT INTO applied (group_name, name) VALUES ($1, $2)", [group.name, name], tx);
          if (name === "a1") await new Promise(() => signals.push(message.signal));
        }),
    });
    await app.publish(["a1"]);
    expect(await group.dead()).toMatchObject([{ attempts: 2, error: "The handler timed out after 300 ms." }]);
    expect(signals.every(({ aborted }) => aborted) && signals.length > 0).toBe(true);
    expect(await group.applied()).toEqual([]);
    const open = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'";
    await expect.poll(() => app.query(open), { timeout: 10_000 }).toEqual([]);
  });
});
