import { postpone } from "lacre/streaming";
import { describe, expect, test } from "vitest";
import { application, byKey, failOn, gate, names, SETUPS } from "../support/application.js";

describe("a key's writes apply in the order its events were committed", () => {
  test.each(SETUPS)("through retries, a dead letter and its redrive, with $format on $client", async (setup) => {
    const app = await application(setup);
    const failing = new Set(["a2"]);
    const group = await app.consuming({
      before(name, { attempt }) {
        if (name === "b1" && attempt < 3) throw new Error("Not yet");
        failOn(failing)(name);
      },
    });
    await app.publish(["a1", "a2", "b1", "a3", "b2"]);
    await group.dead();
    await app.publish(["a4", "b3"]);
    await group.handled("b3");
    expect(byKey(await group.applied())).toEqual({ a: ["a1"], b: ["b1", "b2", "b3"] });
    await expect.poll(group.letters).toMatchObject([{ key: "a", attempts: 3, waiting: 2, error: "Cannot handle a2" }]);

    failing.clear();
    await app.streaming.deadLetters.redrive({ group: group.name });
    await app.publish(["a5"]);
    await group.drained();
    expect(byKey(await group.applied()).a).toEqual(["a1", "a2", "a3", "a4", "a5"]);
  });

  test("when two transactions publish one key at once", async () => {
    const app = await application({ relay: false });
    const [published, commit] = [gate(), gate()];
    const first = app.database.transaction((tx) =>
      app
        .publishIn(tx, ["a1"])
        .then(published.open)
        .then(() => commit.opened),
    );
    await published.opened;
    const second = app.publish(["a2"]);
    const blocked = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'";
    await expect
      .poll(() => app.query(blocked), { timeout: 10_000 })
      .toHaveLength(1)
      .finally(commit.open);
    await Promise.all([first, second]);

    await app.streaming.relay();
    const group = await app.consuming();
    await group.drained();
    expect(await group.applied()).toEqual(["a1", "a2"]);
  });

  test("when a message is postponed, which costs no attempt", async () => {
    const app = await application();
    const until = new Date(Date.now() + 3_600_000);
    const group = await app.consuming({
      retry: { attempts: 1 },
      before: (name) => (name === "a1" && Date.now() < +until ? postpone(until) : undefined),
    });
    await app.publish(["a1", "a2", "b1"]);
    await expect.poll(group.status).toMatchObject({ lag: 0, parked: 2, dead: 0 });
    expect(group.calls.toSorted()).toEqual(["a1", "b1"]);

    until.setTime(0);
    await app.query("UPDATE lacre_streaming.parked SET due_at = due_at - interval '1 hour'");
    await group.drained();
    expect(await group.rows()).toMatchObject([{ name: "b1" }, { name: "a1", attempt: 1 }, { name: "a2" }]);
  });

  test("through rebalances, with keys failing all the while", async () => {
    const app = await application({ partitions: 4 });
    const { name } = app.group();
    const before = (event, { attempt }) => {
      if (attempt === 1 && /[37]$/.test(event)) throw new Error("Once");
    };
    const members = [await app.consuming({ group: name, before })];
    for (let round = 0; round < 4; round++) {
      await app.publish(names(40, 15, 1 + 15 * round));
      if (round % 2 === 0) members.push(await app.consuming({ group: name, before }));
      else await members.shift().stop();
    }
    await members[0].drained();
    expect(byKey(await members[0].applied())).toEqual(byKey(names(40, 60)));
  });

  test("through a takeover: what was parked stays ahead, and what was discarded stays gone", async () => {
    const app = await application();
    const group = app.group();
    const stuck = gate();
    // The message that never ends keeps the committed offset at zero, so Kafka delivers everything again.
    const first = await app.consuming({
      group: group.name,
      before: (name) => (name === "z1" ? stuck.opened : failOn(new Set(["a1", "b1"]))(name)),
    });
    await app.publish(["z1", "a1", "a2", "b1", "b2"]);
    await group.dead(2);
    await app.streaming.deadLetters.discard({ key: "b", reason: "Not wanted" });
    await group.handled("b2");
    await app.query("UPDATE lacre_streaming.partitions SET epoch = epoch + 1");
    stuck.open();

    await app.publish(["a3", "b3"]);
    await group.handled("b3");
    await first.stop();
    await app.consuming({ group: group.name });
    await app.streaming.deadLetters.redrive({ key: "a" });
    await group.drained();
    expect(byKey(await group.applied())).toEqual({ z: ["z1"], a: ["a1", "a2", "a3"], b: ["b2", "b3"] });
    expect(first.calls.filter((name) => name === "b1")).toHaveLength(3);
  });

  test('a group that chooses ordering "none" lets a key pass its own dead letter', async () => {
    const app = await application();
    const group = await app.consuming({ ordering: "none", before: failOn(new Set(["a1"])) });
    await app.publish(["a1", "a2"]);
    await group.handled("a2");
    expect(await group.dead()).toMatchObject([{ key: "a", waiting: 0 }]);
  });
});
