import { join } from "node:path";
import { interruption } from "../interrupt.js";
import { type JsonOption, note, report, table } from "../output.js";
import { step } from "../progress.js";
import { bringUp } from "../stack/bring-up.js";
import { keepSupervised, stopServices } from "../stack/control.js";
import { captureSample } from "../stack/demo.js";
import { currentHome } from "../stack/home.js";
import { servicesNamed, withNeeds } from "../stack/names.js";
import { runningPid } from "../stack/run-files.js";
import { stackStatus } from "./status.js";

export async function up(names: string[], options: JsonOption & { detach?: boolean }): Promise<void> {
  const home = currentHome();
  const named = servicesNamed(names);
  const targets = withNeeds(named);
  const startedHere = targets.filter((name) => !runningPid(home, name));
  const signal = interruption();

  let sample: string | undefined;
  try {
    await bringUp(home, targets, { everything: names.length === 0, signal });
    if (targets.includes("api") && targets.includes("workers")) sample = await captureSample(home, signal);
  } catch (error) {
    await stopServices(home, startedHere);
    if (!signal.aborted) throw error;
    note("Interrupted. What had started is stopped.");
    process.exit(130);
  }

  const status = stackStatus(home);
  report(options, status, summary(home, status.env, targets.includes("api"), sample));
  if (options.detach) return note("Stop it with: lacre down");
  note("Ctrl-C stops it. Its data stays.");
  await keepSupervised(home, signal);
  if (signal.aborted) await step("Stopping", () => stopServices(home, [...new Set([...named, ...startedHere])]));
}

function summary(home: string, env: Record<string, string>, hasApi: boolean, sample: string | undefined): string {
  const { LACRE_URL: url = "", LACRE_API_KEY: key = "" } = env;
  const rows = [
    ...(sample ? [["  Sealed sample", sample]] : []),
    ...(hasApi
      ? [
          ["  API", url],
          ["  API docs", `${url}/docs`],
          ["  API key", key],
        ]
      : [["  Addresses", "lacre status --json"]]),
    ["  Logs", join(home, "logs")],
  ];
  return `\nLacre is running.\n\n${table(rows)}\n`;
}
