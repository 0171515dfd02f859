// A relay and a consumer whose handler fails in every way that a handler can.
import { setTimeout } from "node:timers/promises";
import { postpone, reject, unavailable } from "../lib/streaming/index.js";
import { open, type Settings } from "./application.js";
import { chance } from "./chance.js";

const settings = JSON.parse(process.env.SOAK ?? "") as Settings;
const { pool, streaming, events } = await open(settings);
const met = new Set<number>();
const firstMeeting = (id: number): boolean => met.size < met.add(id).size;

process.once("SIGTERM", () => void streaming.close().then(() => process.exit()));
process.once("disconnect", () => process.exit());
await streaming.relay();
await events.consume({
  group: "soak",
  sessionTimeoutMs: 3_000,
  retry: { attempts: 4, firstDelayMs: 20 },
  async handler({ id: eventId, value: { id }, attempt, transaction }) {
    const happens = (fault: string, rate: number, ...when: number[]): boolean =>
      chance(settings.seed, fault, id, ...when) < rate;
    // A redrive starts the attempts again, so without mending an event that drew four failures would draw them for ever.
    const broken = async (fault: string, rate: number, ...when: number[]): Promise<boolean> =>
      happens(fault, rate, ...when) &&
      !(await pool.query("SELECT FROM mended WHERE event_id = $1", [eventId])).rowCount;

    if (await broken("rejected", 0.002)) return reject("Rejected until it is mended");
    if (await broken("exhausted", 0.002)) throw new Error("Failing until it is mended");
    if (await broken("before", 0.02, attempt)) throw new Error("Failed before writing");
    if (happens("postponed", 0.005) && firstMeeting(id)) return postpone(new Date(Date.now() + 200));
    if (happens("outage", 0.0002) && firstMeeting(id)) return unavailable("A brief outage");
    if (happens("slow", 0.002)) await setTimeout(500);
    const failsInside = await broken("inside", 0.01, attempt);
    await transaction(async (tx) => {
      await tx.query("INSERT INTO applied (id) VALUES ($1)", [id]);
      if (failsInside) throw new Error("Failed while writing");
    });
    if (await broken("after", 0.01, attempt)) throw new Error("Failed after committing");
    return undefined;
  },
});
