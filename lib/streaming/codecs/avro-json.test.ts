import fc from "fast-check";
import { expect, test } from "vitest";
import { fromJson, toJson } from "./avro-json.js";
import { avroType, narrowLong, widened } from "./avro-type.js";

const fields = {
  id: "long",
  blob: ["null", "bytes"],
  either: ["int", "long"],
  parts: { type: "array", items: { type: "map", values: "bytes" } },
};
const type = widened(
  avroType({ type: "record", name: "Sample", fields: Object.entries(fields).map(([name, type]) => ({ name, type })) }),
);

test("a payload as it is shown can be given back as a correction, and is the same bytes", () => {
  const long = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(narrowLong);
  const bytes = fc.uint8Array().map((array) => Buffer.from(array));
  const sample = fc.record({
    id: long,
    blob: fc.option(bytes),
    either: fc.integer().map((int) => ({ int })),
    parts: fc.array(fc.dictionary(fc.stringMatching(/^[a-z]{1,4}$/), bytes, { noNullPrototype: true })),
  });
  fc.assert(
    fc.property(sample, (value) => {
      const written = type.toBuffer(value);
      const shown = JSON.stringify(toJson(type.fromBuffer(written), String));
      expect(type.toBuffer(fromJson(type, JSON.parse(shown)))).toEqual(written);
    }),
  );
});
