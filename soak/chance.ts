import { createHash } from "node:crypto";

/** A number from 0 up to 1 that depends only on the seed and on what it is for, so every process agrees on it. */
export const chance = (seed: number, ...purpose: (string | number)[]): number =>
  createHash("md5")
    .update([seed, ...purpose].join(" "))
    .digest()
    .readUInt32BE() /
  2 ** 32;
