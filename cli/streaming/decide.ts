import { createReadStream } from "node:fs";
import { isAimed } from "../../lib/streaming/dead-letters/filter.js";
import { ForeignDeadLetters } from "../../lib/streaming/foreign/topic.js";
import { type Decision, type ForeignDecided, type ForeignDecision, InvalidPayload } from "../../lib/streaming/index.js";
import { MAX_EVENT_BYTES } from "../../lib/streaming/outbox/outbox.js";
import { Failure } from "../failure.js";
import { interruption } from "../interrupt.js";
import { count, note, report } from "../output.js";
import { progressBar } from "../progress.js";
import { type Source, type SourceOptions, withSource } from "./source.js";

type Options = SourceOptions & Decision & { wait?: boolean; payload?: string };
type Result = ForeignDecided & { succeeded?: number; deadAgain?: number };

const WORDS = {
  redrive: { doing: "Redriving", did: "Redrove" },
  discard: { doing: "Discarding", did: "Discarded" },
};

/** After this long with no outcome, `--wait` says what it may be waiting for. */
const STALLED_MS = 10_000;

export async function redrive(ids: string[], options: Options): Promise<void> {
  if (options.kafkaTopic !== undefined && (options.wait || options.payload !== undefined)) {
    throw new Failure("--wait and --payload are for Lacre's own dead letters, and not for --kafka-topic.");
  }
  const payload = options.payload === undefined ? undefined : await readPayload(options.payload);
  await decide("redrive", ids, options, (source, decision) =>
    source instanceof ForeignDeadLetters
      ? source.redrive({ ...decision, onReach: warnOfReach })
      : source.redrive({ ...decision, payload }),
  );
}

export function discard(ids: string[], options: Options & { reason: string }): Promise<void> {
  return decide("discard", ids, options, (source, decision) => source.discard({ ...decision, reason: options.reason }));
}

async function decide(
  action: keyof typeof WORDS,
  ids: string[],
  options: Options,
  act: (source: Source, decision: ForeignDecision) => Promise<Result>,
): Promise<void> {
  const decision = { ...options, ids: ids.length > 0 ? ids : undefined };
  if (!isAimed(decision)) throw new Failure(`Say what to ${action}: ids, a filter such as --cause, or --all.`);
  const progress = showProgress(WORDS[action].doing);
  try {
    const running = { ...decision, signal: interruption(), onProgress: progress.update };
    const result = await withSource(options, (source) => act(source, running)).finally(progress.stop);
    report(options, result, summaryOf(action, result, options));
    const problems = problemsOf(result);
    problems.forEach(note);
    if (problems.length > 0) process.exitCode = 1;
  } catch (error) {
    throw error instanceof InvalidPayload ? new Failure(`${error.message} Nothing was redriven.`, 1) : error;
  }
}

function summaryOf(action: keyof typeof WORDS, result: Result, { dryRun }: Options): string {
  const letters = count(result.count, "dead letter");
  if (dryRun) return `Would ${action} ${letters}.`;
  const { succeeded, deadAgain = 0 } = result;
  const outcomes = succeeded === undefined ? "" : `: ${succeeded} went through, ${deadAgain} died again`;
  return `${WORDS[action].did} ${letters}${outcomes}.`;
}

function problemsOf({ missing, withoutOrigin, interrupted, deadAgain }: Result): string[] {
  return [
    missing && `There is no such dead letter: ${missing.join(", ")}. See: lacre dlq list`,
    withoutOrigin && `Left ${count(withoutOrigin, "record")} whose headers name no topic. Add --origin-header or --to.`,
    deadAgain && "To see why some died again, run: lacre dlq stats",
    interrupted && "Interrupted. What was counted is done; run the command again for any that are left.",
  ].filter((problem) => typeof problem === "string");
}

function warnOfReach(groups: Record<string, string[]>): void {
  for (const [topic, names] of Object.entries(groups)) {
    const readers = names.length > 0 ? names.join(", ") : "none is known now";
    note(`Warning: this reaches every group on ${topic}, not only the one that failed: ${readers}.`);
  }
}

function showProgress(title: string): { update: Decision["onProgress"]; stop: () => void } {
  let shown: { step: string; bar: ReturnType<typeof progressBar> } | undefined;
  let stalled: NodeJS.Timeout | undefined;
  return {
    update({ step, done, total }) {
      if (shown?.step !== step) {
        shown?.bar.stop();
        shown = { step, bar: progressBar(step === "waiting" ? "Waiting" : title, total) };
        const hint = "\nNothing has ended yet. To see whether the group is running, run: lacre group list";
        if (step === "waiting") stalled = setTimeout(() => note(hint), STALLED_MS);
      }
      if (done > 0) clearTimeout(stalled);
      shown.bar.update(done);
    },
    stop() {
      clearTimeout(stalled);
      shown?.bar.stop();
    },
  };
}

/** Reads no further than it takes to know that the payload is too large. */
async function readPayload(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of (path === "-" ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((bytes += chunk.length) > MAX_EVENT_BYTES) break;
  }
  return Buffer.concat(chunks);
}
