import { describe, expect, test } from "vitest";
import { application, byKey, gate, names, SETUPS } from "../support/application.js";
import { pidOf, whileDown } from "../support/stack.js";

describe("nothing committed is lost, nothing rolled back is sent", () => {
  test.each(SETUPS)("with $format on $client", async (setup) => {
    const app = await application(setup);
    const group = await app.consuming();
    await app.publish(["a1"]);
    const rolledBack = app.database.transaction(async (tx) => {
      await app.publishIn(tx, ["a2", "b1"]);
      throw new Error("Changed my mind");
    });
    await expect(rolledBack).rejects.toThrow("Changed my mind");
    await app.publish(["a3"]);

    await group.drained();
    expect(await group.applied()).toEqual(["a1", "a3"]);
  });

  test("when a transaction commits after a later one was relayed", async () => {
    const app = await application();
    const group = await app.consuming();
    const [published, commit] = [gate(), gate()];
    const slow = app.database.transaction((tx) =>
      app
        .publishIn(tx, ["a1"])
        .then(published.open)
        .then(() => commit.opened),
    );
    await published.opened;
    await app.publish(["b1"]);
    await group.handled("b1");

    commit.open();
    await slow;
    await group.handled("a1");
  });

  test.each(["SIGKILL", "SIGSTOP"])("when the relay gets %s before Kafka has answered", async (signal) => {
    const app = await application({ partitions: 3, relay: false });
    const group = await app.consuming();
    const relay = app.worker({ relay: true });
    await app.publish(["first1"]);
    await group.drained();

    const [broker, events] = [await pidOf("kafka"), names(50, 10)];
    process.kill(broker, "SIGSTOP");
    try {
      await app.publish(events);
      const sending = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'
        AND query LIKE '%take_outbox%' AND state_change < now() - interval '200 ms'`;
      await expect.poll(() => app.query(sending)).toHaveLength(1);
      relay.child.kill(signal);
    } finally {
      process.kill(broker, "SIGCONT");
    }
    expect(await app.outboxSize()).toBe(events.length);

    await app.streaming.relay();
    await group.drained();
    expect(byKey(await group.applied())).toEqual(byKey(["first1", ...events]));
  });

  test("when the broker restarts", async () => {
    const app = await application({ partitions: 3 });
    const group = await app.consuming();
    await app.publish(names(20, 10));
    await group.reaches(1);
    await whileDown(["kafka"], async () => {
      await app.publish(names(20, 10, 11));
      await expect
        .poll(() => app.logs)
        .toContainEqual(expect.objectContaining({ message: expect.stringMatching(/relay cannot send/) }));
    });
    await group.drained();
    expect(byKey(await group.applied())).toEqual(byKey(names(20, 20)));
  });

  test("when the relay fails in the middle of a backlog of several batches", async () => {
    const app = await application({ partitions: 3, relay: false });
    const events = names(100, 90);
    await app.publish(events);
    // A sequence is not rolled back, so this fails once: in the third batch, with two already sent.
    await app.query(`CREATE SEQUENCE taken;
      CREATE FUNCTION fail_once() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN IF nextval(''public.taken'') = 4500 THEN RAISE ''Disk trouble''; END IF; RETURN OLD; END';
      CREATE TRIGGER fail_once BEFORE DELETE ON lacre_streaming.outbox FOR EACH ROW EXECUTE FUNCTION fail_once()`);

    const group = await app.consuming();
    await app.streaming.relay();
    await group.drained();
    expect(app.logs).toContainEqual(expect.objectContaining({ error: expect.stringContaining("Disk trouble") }));
    expect(group.calls.length).toBeGreaterThan(events.length);
    expect(byKey(await group.applied())).toEqual(byKey(events));
  });

  test("an event that the broker would refuse is refused when published, and small topics get small batches", async () => {
    const app = await application({
      format: "bytes",
      relay: false,
      topic: { config: { "max.message.bytes": "20000" } },
    });
    const large = app.database.transaction((tx) => app.topic.publish(tx, { key: "a", value: Buffer.alloc(20_000) }));
    await expect(large).rejects.toThrow(/too large: \d+ bytes, over the limit of 19800/);

    // Kafka refuses the first batch, and would take the 50 events of the second.
    const group = await app.consuming();
    await app.publish(names(50, 41));
    await app.streaming.relay();
    await group.drained();
    expect(byKey(await group.applied())).toEqual(byKey(names(50, 41)));
  });

  test("one transaction can publish 30,000 keys", async () => {
    const app = await application({ relay: false });
    await app.publish(names(30_000, 1));
    expect(await app.outboxSize()).toBe(30_000);
  });
});
