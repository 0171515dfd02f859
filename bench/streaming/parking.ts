import { setTimeout } from "node:timers/promises";
import { reject } from "../../lib/streaming/index.js";
import { timed } from "../stack.js";
import { type Comparison, filledTopic, inTurns, KEYS, type Orders, unique, untilNoRows, type World } from "./world.js";

/** Every key's first message dies, the rest are parked behind them, and all are redriven. */
async function microsecondsEach(world: World, topic: Orders, count: number): Promise<number> {
  const { streaming } = world;
  const group = unique();
  let [broken, handled] = [true, 0];
  const running = await topic.consume({ group, handler: () => (broken ? reject("Broken") : handled++) });
  for (let ready = false; !ready; await setTimeout(200)) {
    const status = (await streaming.groups.list()).find((each) => each.group === group);
    ready = status?.lag === 0 && status.dead === KEYS;
  }
  await world.pool.query("VACUUM ANALYZE lacre_streaming.parked");

  broken = false;
  await streaming.deadLetters.redrive({ group });
  // The wait for the consumer's next poll would flatter the larger run.
  while (handled === 0) await setTimeout(1);
  const seconds = await timed(async () => {
    while (handled < count) await setTimeout(1);
  });
  await running.stop();
  await untilNoRows(world, "SELECT FROM lacre_streaming.parked");
  return (seconds * 1e6) / count;
}

export const parked: Comparison = {
  work: "Draining 100,000 parked messages, per message",
  beside: "itself with 10,000",
  unit: " µs",
  target: { atMost: 1.3 },
  async measure(world) {
    const [many, few] = [await filledTopic(world, 100_000), await filledTopic(world, 10_000)];
    return inTurns(
      () => microsecondsEach(world, many, 100_000),
      () => microsecondsEach(world, few, 10_000),
    );
  },
};
