import { execFileSync } from "node:child_process";
import avsc from "avsc";
import fc from "fast-check";
import { expect, test } from "vitest";
import { breakages } from "../../lib/avro/compatibility.js";
import { inline } from "../../lib/avro/inline.js";
import { schemaOf, schemaPairs } from "../support/avro-pairs.js";
import { check, folderOf } from "../support/schemas.js";
import { javaWithAvro } from "../support/stack.js";

const STRICTER = /namespace changed|logical type changed|decimal's/;

test("on 2,000 generated pairs, the verdict is Apache Avro's in both directions, the stricter rules aside", async () => {
  const pairs = fc.sample(schemaPairs, 2_000);
  const [java, ...args] = javaWithAvro;
  const input = pairs.map((pair) => pair.join("\t")).join("\n");
  const output = execFileSync(java, [...args, "test/schemas/Verdicts.java"], {
    input,
    encoding: "utf8",
    stdio: "pipe",
  });
  const theirs = JSON.parse(`[${output.trim().replaceAll("\n", ",")}]`);
  expect(theirs).toHaveLength(pairs.length);

  const [old, next] = [0, 1].map((side) =>
    folderOf(Object.fromEntries(pairs.map((pair, n) => [`${n}.avsc`, pair[side]]))),
  );
  for (const level of ["backward", "forward"]) {
    const { subjects } = await check(next, "--against", old, "--level", level, "--no-rules");
    const ours = [];
    for (const { file, problems } of subjects)
      ours[parseInt(file)] = problems.every(({ reason }) => STRICTER.test(reason));
    expect(pairs.filter((_, n) => ours[n] !== theirs[n][level])).toEqual([]);
    // Neither verdict is rare, so agreeing means something.
    expect(ours.filter(Boolean).length / pairs.length).toSatisfy((share) => share > 0.3 && share < 0.7);
  }
});

test("whatever the check lets through, the library's decoder can resolve", () => {
  const passing = schemaPairs.filter(
    ([old, next]) => breakages(schemaOf(next), [{ label: "old", schema: schemaOf(old) }], "backward").length === 0,
  );
  fc.assert(
    fc.property(passing, (pair) => {
      const [writer, reader] = pair.map((text) => avsc.Type.forSchema(JSON.parse(text), { wrapUnions: "auto" }));
      expect(() => reader.createResolver(writer)).not.toThrow();
    }),
    { numRuns: 2_000 },
  );
});

test("a schema that stands alone is published as it was written", () => {
  fc.assert(fc.property(schemaPairs, ([text]) => void expect(JSON.stringify(inline(schemaOf(text)))).toBe(text)));
});
