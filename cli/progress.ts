import { SingleBar } from "cli-progress";
import ora from "ora";
import { note } from "./output.js";

/** In a log, where nothing can be redrawn, how often a long step shows that it is alive. */
const LOG_INTERVAL_MS = 10_000;

/** Shows a step while it runs, and how long it took. `work` may report what it is doing now. */
export async function step<Value>(
  title: string,
  work: (detail: (text: string) => void) => Promise<Value>,
): Promise<Value> {
  const started = Date.now();
  const seconds = (): string => `${((Date.now() - started) / 1000).toFixed(0)} s`;
  // Discarding stdin puts the terminal in raw mode, where Ctrl-C no longer reaches child processes.
  const spinner = ora({ text: title, discardStdin: false }).start();
  let detail = "";
  const status = (): string => `${title} (${seconds()}) ${detail}`.trim().slice(0, (process.stderr.columns || 120) - 3);
  const timer = spinner.isSpinning
    ? setInterval(() => (spinner.text = status()), 200)
    : setInterval(() => note(`  ${status()}`), LOG_INTERVAL_MS);
  try {
    const value = await work((text) => (detail = text));
    spinner.succeed(`${title} (${seconds()})`);
    return value;
  } catch (error) {
    spinner.fail(title);
    throw error;
  } finally {
    clearInterval(timer);
  }
}

export function progressBar(title: string, total: number): Pick<SingleBar, "increment" | "update" | "stop"> {
  const bar = new SingleBar({
    format: `${title} {bar} {value}/{total} · {duration_formatted}`,
    barCompleteChar: "█",
    barIncompleteChar: "░",
    barsize: 30,
    linewrap: true,
    clearOnComplete: process.stderr.isTTY,
    noTTYOutput: total > 20,
    notTTYSchedule: LOG_INTERVAL_MS,
  });
  bar.start(total, 0);
  return bar;
}
