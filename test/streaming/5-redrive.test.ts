import { reject } from "lacre/streaming";
import { describe, expect, test } from "vitest";
import { application, failOn, SETUPS } from "../support/application.js";
import { produce, readTopic } from "../support/kafka.js";

describe("a redrive reaches only the group that failed", () => {
  test.each(SETUPS)("with $format on $client", async (setup) => {
    const app = await application(setup);
    const failing = new Set(["a1"]);
    const [billing, shipping] = [await app.consuming({ before: failOn(failing) }), await app.consuming()];
    await app.publish(["a1"]);
    await billing.dead();

    failing.clear();
    const result = await app.streaming.deadLetters.redrive({ all: true, wait: true });
    expect(result).toEqual({ count: 1, succeeded: 1, deadAgain: 0 });
    await app.publish(["a2"]);
    await Promise.all([billing.drained(), shipping.drained()]);
    expect(await billing.applied()).toEqual(["a1", "a2"]);
    expect(shipping.calls).toEqual(["a1", "a2"]);
  });

  test("when it is asked for while the group is down, and another member takes it up", async () => {
    const app = await application();
    const first = await app.consuming({ before: (name) => (name === "a1" ? reject("No") : undefined) });
    await app.publish(["a1", "a2"]);
    await first.dead();
    await first.stop();

    expect(await app.streaming.deadLetters.redrive({ group: first.name })).toEqual({ count: 1 });
    await app.consuming({ group: first.name });
    await first.drained();
    expect(await first.applied()).toEqual(["a1", "a2"]);
  });

  test("a copy goes to the group's dead-letter topic, without a payload that would not fit", async () => {
    const app = await application({ format: "bytes" });
    const group = await app.consuming({ before: () => reject("Not for us") });
    await produce(app.topic.name, [
      { key: "small", value: "hello", headers: { origin: "shop" } },
      { key: "large", value: Buffer.alloc(1_020_000) },
    ]);
    const copies = await readTopic(`${app.topic.name}.${group.name}.dlq`, () => true, 2);
    const copyOf = (wanted) => {
      const { value, headers } = copies.find(({ key }) => String(key) === wanted);
      const texts = Object.entries(headers).map(([name, text]) => [name, String(text)]);
      return { value: value && String(value), ...Object.fromEntries(texts) };
    };
    expect(copyOf("small")).toMatchObject({
      value: "hello",
      origin: "shop",
      "lacre-dlq-error": "Not for us",
      "lacre-dlq-offset": "0",
      "lacre-dlq-attempts": "1",
    });
    expect(copyOf("large")).toMatchObject({ value: null, "lacre-dlq-payload-omitted": "true" });
  });
});
