import fc from "fast-check";
import { expect, test } from "vitest";
import { Offsets } from "./offsets.js";

test("the committable offset is the first unfinished one, whatever the gaps and the order of finishing", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(1_000), { minLength: 1 }), (finishing) => {
      const offsets = new Offsets();
      for (const offset of finishing.toSorted((a, b) => a - b)) offsets.receive(offset, 10);
      finishing.forEach((offset, index) => {
        offsets.finish(offset);
        const left = finishing.slice(index + 1);
        expect(offsets.committable).toBe(Math.min(...left, Math.max(...finishing) + 1));
        expect(offsets.bytes).toBe(10 * left.length);
      });
      expect(finishing.some((offset) => offsets.receive(offset, 10))).toBe(false);
    }),
  );
});
