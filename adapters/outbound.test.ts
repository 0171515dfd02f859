import { expect, test } from "vitest";
import { mayReach } from "./outbound.js";

// Addresses are only judged here. Nothing is contacted.
test.each(
  "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.0.1 172.16.0.1 192.168.0.1 198.18.0.1 224.0.0.1 :: ::1 ::ffff:10.0.0.1 ::a00:1 64:ff9b::a00:1 2002:a00:1:: fd00::1 fe80::1".split(
    " ",
  ),
)("%s is not public", (address) => expect(mayReach(address, [])).toBe(false));

test("a public address may be reached, and another only inside a range that is allowed", () => {
  const verdicts = ["200.1.2.3", "2804::1", "10.1.2.3", "::ffff:10.1.2.3", "fd00::1", "10.2.0.1"].map((address) =>
    mayReach(address, ["10.1.0.0/16", "fd00::/8"]),
  );
  expect(verdicts).toEqual([true, true, true, true, true, false]);
});
