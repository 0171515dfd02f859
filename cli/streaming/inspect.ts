import type { Action, DeadLetterDetail } from "../../lib/streaming/index.js";
import { Failure } from "../failure.js";
import { cell, count, localTime, note, report, table } from "../output.js";
import { type SourceOptions, withSource } from "./source.js";

/** A person is shown this many unless they ask for more. JSON has them all. */
const SCREENFUL = 50;

const NONE = "No dead letters.";
const number = (n: number): string => n.toLocaleString("en");

export async function stats(options: SourceOptions): Promise<void> {
  const causes = await withSource(options, (source) => source.stats(options));
  const rows = causes.map((each) => [
    each.cause,
    cell(each.group),
    number(each.count),
    number(each.waiting),
    localTime(each.firstAt),
    localTime(each.lastAt),
    cell(each.error, 100),
  ]);
  const header = ["CAUSE", "GROUP", "DEAD", "WAITING", "FIRST", "LAST", "ERROR"];
  report(options, causes, rows.length > 0 ? table([header, ...rows]) : NONE);
}

async function screenful<Item>(options: SourceOptions, fetch: (limit?: number) => Promise<Item[]>): Promise<Item[]> {
  if (options.json || options.limit) return fetch(options.limit);
  const items = await fetch(SCREENFUL + 1);
  if (items.length > SCREENFUL) note(`These are the first ${SCREENFUL}. For more, add --limit or --json.`);
  return items.slice(0, SCREENFUL);
}

export async function list(options: SourceOptions): Promise<void> {
  const letters = await withSource(options, (source) =>
    screenful(options, (limit) => source.list({ ...options, limit })),
  );
  const rows = letters.map((each) => [
    each.id,
    cell(each.group),
    cell(each.topic),
    cell(each.key),
    cell(each.attempts),
    number(each.waiting),
    localTime(each.deadAt),
    each.cause,
    cell(each.error, 80),
  ]);
  const header = ["ID", "GROUP", "TOPIC", "KEY", "ATTEMPTS", "WAITING", "DEAD AT", "CAUSE", "ERROR"];
  report(options, letters, rows.length > 0 ? table([header, ...rows]) : NONE);
}

export async function history(ids: string[], options: SourceOptions): Promise<void> {
  const filter = { ...options, ids: ids.length > 0 ? ids : undefined };
  const actions = await withSource(options, (source) =>
    screenful(options, (limit) => source.history({ ...filter, limit })),
  );
  const rows = actions.map((each) => [
    localTime(each.at),
    nameOf(each),
    cell(each.id),
    cell(each.group),
    cell(each.actor),
    cell(each.reason, 100),
  ]);
  const header = ["WHEN", "ACTION", "ID", "GROUP", "BY", "REASON"];
  report(options, actions, rows.length > 0 ? table([header, ...rows]) : "Nothing has been done.");
}

const nameOf = ({ action, corrected }: Action): string => (corrected ? `${action}, corrected` : action);

export async function show(id: string, options: SourceOptions): Promise<void> {
  const letter = await withSource(options, (source) => source.show(id));
  if (!letter) throw new Failure(`There is no dead letter ${id}. If there was, see: lacre dlq history ${id}`, 1);
  report(options, letter, describe(letter));
}

function describe(letter: DeadLetterDetail): string {
  const { partition, offset, waiting, behind } = letter;
  const section = (title: string, body: string): string[] => (body ? [`${title}\n${body.replace(/^/gm, "  ")}`] : []);
  const more = waiting > behind.length ? `\n… and ${number(waiting - behind.length)} more` : "";
  return [
    table([
      ["Dead letter", letter.id],
      ["Group", cell(letter.group)],
      ["Topic", `${cell(letter.topic, 250)}, partition ${cell(partition)}, offset ${cell(offset)}`],
      ["Key", cell(letter.key, 1_000)],
      ["Event", cell(letter.eventId, 250)],
      ["Dead at", localTime(letter.deadAt)],
      ["Cause", letter.cause],
    ]),
    ...section("Payload", payloadText(letter)),
    ...section(
      "Headers",
      table(Object.entries(letter.headers).map(([name, value]) => [cell(name, 100), cell(value, 200)])),
    ),
    ...section("Attempts", table(letter.errors.map(({ attempt, at, error }) => [cell(attempt), localTime(at), error]))),
    ...section(
      `Behind it: ${count(waiting, "message")}`,
      table(behind.map(({ eventId, parkedAt }) => [localTime(parkedAt), eventId])) + more,
    ),
    ...section(
      "History",
      table(letter.actions.map((each) => [localTime(each.at), nameOf(each), each.actor, each.reason ?? ""])),
    ),
  ].join("\n\n");
}

function payloadText({ payload, payloadBase64, undecodable }: DeadLetterDetail): string {
  if (payloadBase64 === null) return "None: it is a tombstone.";
  if (undecodable) return `${undecodable}\nIn base64: ${payloadBase64}`;
  return typeof payload === "string" ? payload : JSON.stringify(payload, null, 2);
}
