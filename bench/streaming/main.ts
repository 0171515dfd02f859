// The streaming core beside its peers. Name some of the comparisons to run only those.
import { withStack } from "../stack.js";
import { failingKeys, failingKeysIdle, idleHandler, waitingHandler } from "./handling.js";
import { parked } from "./parking.js";
import { drain, latency } from "./relaying.js";
import { inWorld } from "./world.js";
import { transactions } from "./writing.js";

const ALL = { drain, latency, idleHandler, waitingHandler, failingKeys, failingKeysIdle, transactions, parked };

const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !(name in ALL));
if (unknown) throw new Error(`There is no ${unknown}. Choose from: ${Object.keys(ALL).join(", ")}`);

const figure = (value: number): string => value.toLocaleString("en", { maximumSignificantDigits: 3 });

await withStack(["postgres", "kafka", "registry"], async ({ env }) => {
  for (const [name, comparison] of Object.entries(ALL)) {
    if (wanted.length > 0 && !wanted.includes(name)) continue;
    const { work, beside, unit, target } = comparison;
    const [ours, theirs] = await inWorld(env, (world) => comparison.measure(world));
    const ratio = ours / theirs;
    const [bound, met] =
      "atLeast" in target
        ? [`≥ ${target.atLeast}`, ratio >= target.atLeast]
        : [`≤ ${target.atMost}`, ratio <= target.atMost];
    console.log(`${work}: ${figure(ours)}${unit}\n  beside ${beside}: ${figure(theirs)}${unit}`);
    console.log(`  ${figure(ratio)}×, target ${bound}×: ${met ? "met" : "MISSED"}`);
  }
});
