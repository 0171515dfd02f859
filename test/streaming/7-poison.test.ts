import { describe, expect, test } from "vitest";
import { application, byKey, names, SETUPS } from "../support/application.js";
import { produce } from "../support/kafka.js";

describe("one message cannot keep a process crashing", () => {
  test.each(SETUPS.slice(0, 2))("it ends dead and its neighbours go through, on $client", async (setup) => {
    const app = await application(setup);
    const group = app.group();
    await app.publish([...names(5, 2), "bad1", "bad2", ...names(5, 2, 3)]);

    let [crashes, done] = [0, false];
    const supervise = () => {
      const worker = app.worker({ group, sessionTimeoutMs: 1_000, crashOn: "bad1", retry: { attempts: 2 } });
      void worker.ended.then(() => done || (crashes++, supervise()));
    };
    supervise();
    try {
      expect(await group.dead()).toMatchObject([
        { key: "bad", attempts: 2, error: expect.stringContaining("crashed") },
      ]);
      await group.reaches(20);
    } finally {
      done = true;
    }
    expect(byKey(await group.applied())).toEqual(byKey(names(5, 4)));
    expect((await group.rows()).filter(({ attempt }) => attempt > 1)).toEqual([]);
    expect(crashes).toBeLessThanOrEqual(5);
  });

  test.each(["avro", "json"])("bytes that are not %s are dead at once, and hold only their key", async (format) => {
    const app = await application({ format });
    const group = await app.consuming();
    await produce(app.topic.name, [
      { key: "a", value: Buffer.from([0xff, 0xfe]) },
      { key: "b", value: Buffer.from([0, 0x7f, 0, 0, 1, 2]) },
    ]);
    await app.publish(["a1", "c1"]);
    for (const letter of await group.dead(2))
      expect(letter).toMatchObject({ attempts: 1, error: expect.stringMatching(/^Cannot decode/) });
    await group.handled("c1");
    expect(group.calls).toEqual(["c1"]);
  });

  test("whatever a handler throws can be stored", async () => {
    const app = await application();
    const thrown = { a1: "\0\uD800", b1: undefined, c1: new Error("x".repeat(5_000_000)) };
    const group = await app.consuming({ retry: { attempts: 1 }, before: (name) => Promise.reject(thrown[name]) });
    await app.publish(Object.keys(thrown));
    const errors = (await group.dead(3)).map(({ error }) => error);
    expect(errors.toSorted()).toEqual(["undefined", "x".repeat(2_000), "\uFFFD\uFFFD"]);
  });
});
