import { expect, test } from "vitest";
import { newDatabase, running } from "../support/application.js";
import { start } from "../support/cli.js";
import { env, queryAt } from "../support/stack.js";

test("a short soak loses, repeats and reorders nothing, and its checker would have seen it", async () => {
  const settings = { ...env, LACRE_DATABASE_URL: await newDatabase() };
  const flags = ["--given-servers", "--events", "5000", "--keys", "100", "--faults", "5"];
  const soak = await running(start(["dist/soak/main.js", ...flags], settings)).ended;
  expect(soak.stdout, soak.stderr).toMatch(/5 faults and [1-9]\d* redrives/);
  expect(soak.stdout).toContain("Of 5000 events: 0 lost, 0 applied twice, 0 never committed, 0 keys out of order.");
  expect(soak.status).toBe(0);

  await queryAt(
    settings.LACRE_DATABASE_URL,
    `DELETE FROM applied WHERE id IN (10, 11, 12);
     INSERT INTO applied (id) VALUES (0), (0), (-1)`,
  );
  expect(await start(["dist/soak/check.js"], settings).ended).toMatchObject({
    status: 1,
    stdout: "Of 5000 events: 3 lost, 2 applied twice, 1 never committed, 1 keys out of order.\n",
  });
});
