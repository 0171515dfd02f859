import fc from "fast-check";
import { expect, test } from "vitest";
import { balanceOf } from "./graphics-state.js";

const balance = (text) => balanceOf(Buffer.from(text, "latin1"));

const DECOYS = [
  "(q) Tj",
  "(a \\) Q (q) b) Tj",
  "/q gs",
  "% Q q\n",
  "[(Q)]TJ",
  "qq",
  "BI /W 1 ID \xff Q EI \xfe q \nEI 0 0 0 0 0 0 cm",
];

test("only the operators count, not the same letters in strings, names, comments or images", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom("q", "Q", ...DECOYS)), fc.constantFrom(" ", "\n", "\r\n"), (tokens, space) => {
      let [depth, lowest] = [0, 0];
      for (const token of tokens) lowest = Math.min(lowest, (depth += token === "q" ? 1 : token === "Q" ? -1 : 0));
      expect(balance(tokens.join(space))).toEqual({ underflows: 0 - lowest, open: depth - lowest, unfinished: false });
    }),
  );
});

test("a delimiter ends an operator as a space does", () => {
  expect(balance("q/F1 1 Tf q[1]0 d(a)Tj Q")).toEqual({ underflows: 0, open: 1, unfinished: false });
});

test.each(["(text", "[1 2", "<< /A", "<0a", "BI /W 1 ID pixels"])("content that ends at %j is unfinished", (end) => {
  expect(balance(`q ${end}`).unfinished).toBe(true);
});
