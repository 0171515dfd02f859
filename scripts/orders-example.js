// Runs the order service on servers that are removed when it ends.
import { newDatabase, withStack } from "../dist/bench/stack.js";

await withStack(["postgres", "kafka", "registry"], async ({ env }) => {
  Object.assign(process.env, env, { LACRE_DATABASE_URL: await newDatabase(env) });
  await import("../dist/examples/orders.js");
});
