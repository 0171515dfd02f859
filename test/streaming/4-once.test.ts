import { postpone } from "lacre/streaming";
import { describe, expect, test } from "vitest";
import { application, byKey, names, SETUPS } from "../support/application.js";
import { produce, readTopic } from "../support/kafka.js";

describe("writes made in message.transaction happen once", () => {
  test.each(SETUPS)("when Kafka holds the event twice, with $format on $client", async (setup) => {
    const app = await application(setup);
    const group = await app.consuming();
    await app.publish(["a1"]);
    const [{ key, value, headers }] = await readTopic(app.topic.name);
    await produce(app.topic.name, [{ key, value, headers }]);

    await group.drained();
    expect(group.calls).toEqual(["a1", "a1"]);
    expect(await group.applied()).toEqual(["a1"]);
  });

  test.each(SETUPS.slice(0, 2))("when consumers are killed at work, on $client", async (setup) => {
    const app = await application({ ...setup, partitions: 3 });
    const [group, events, calls] = [app.group(), names(30, 50), []];
    await app.publish(events);
    for (const applied of [200, 600]) {
      const worker = app.worker({ group, workMs: 40 });
      await group.reaches(applied);
      worker.child.kill("SIGKILL");
      await worker.ended;
      calls.push(...worker.calls());
    }
    const last = await app.consuming({ group: group.name });
    await group.drained();
    expect(calls.length + last.calls.length).toBeGreaterThan(events.length);
    expect(byKey(await group.applied())).toEqual(byKey(events));
  });

  test.each([
    { client: "pg", where: "holdBefore" },
    { client: "prisma", where: "holdInside" },
  ])("when a consumer is frozen past its session and woken ($where, on $client)", async ({ client, where }) => {
    const app = await application({ client });
    const group = app.group();
    const frozen = app.worker({ group, [where]: "a1" });
    await app.publish(["a1", "a2"]);
    await frozen.says("holding");
    frozen.child.kill("SIGSTOP");

    const successor = await app.consuming({ group: group.name });
    await group.handled("a2");
    frozen.child.kill("SIGCONT");
    frozen.child.kill("SIGUSR2");
    await frozen.says("refused a1");

    await successor.stop();
    await app.publish(["a3"]);
    await group.drained();
    expect((await group.rows()).map(({ name, pid }) => [name, pid])).toEqual([
      ["a1", process.pid],
      ["a2", process.pid],
      ["a3", frozen.child.pid],
    ]);
    expect(await group.letters()).toEqual([]);
  });

  test("a consumer that lost its partition without knowing it cannot write", async () => {
    const app = await application();
    const group = await app.consuming({
      async before() {
        if (group.calls.length === 1) await app.query("UPDATE lacre_streaming.partitions SET epoch = epoch + 1");
      },
    });
    await app.publish(["a1"]);
    await group.drained();
    expect(group.calls).toEqual(["a1", "a1"]);
    expect(await group.rows()).toMatchObject([{ name: "a1", attempt: 1 }]);
  });

  test("a transaction is a message's last step", async () => {
    const app = await application();
    const group = await app.consuming({
      retry: { attempts: 1 },
      async before(name, { transaction }) {
        await transaction(async () => undefined);
        return name === "b1" ? postpone(new Date()) : undefined;
      },
    });
    await app.publish(["a1", "b1"]);
    expect((await group.dead(2)).map(({ error }) => error).toSorted()).toEqual([
      "message.transaction can be called only once.",
      "postpone was returned after message.transaction, which must be the message's last step.",
    ]);
  });
});
