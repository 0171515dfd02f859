import fc from "fast-check";
import kafkajs from "kafkajs";
import { expect, test } from "vitest";
import { partitioner } from "./partitioner.js";

test("a key goes to the partition that other clients choose for it", () => {
  const [ours, theirs] = [partitioner(), kafkajs.Partitioners.DefaultPartitioner()];
  const property = fc.property(fc.uint8Array({ maxLength: 60 }), fc.integer({ min: 1, max: 97 }), (key, length) => {
    const partitionMetadata = Array.from({ length }, (_, partitionId) => ({ partitionId, leader: 1 }));
    const target = { topic: "orders", partitionMetadata, message: { key: Buffer.from(key), value: null } };
    expect(ours(target)).toBe(theirs(target));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
