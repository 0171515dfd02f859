import type pg from "pg";
import { kafkaSettings } from "../../adapters/kafka.js";
import type { Accountable } from "../../lib/streaming/actor.js";
import { Groups, type GroupStatus } from "../../lib/streaming/groups.js";
import { createKafka } from "../../lib/streaming/kafka/client.js";
import { consoleLogger } from "../../lib/streaming/logger.js";
import { Failure } from "../failure.js";
import { cell, type JsonOption, note, report, table } from "../output.js";
import { applicationSettings } from "../settings.js";
import { roughly } from "../time-arguments.js";
import { withDatabase } from "./source.js";

function withGroups<Value>(work: (groups: Groups<pg.ClientBase>) => Promise<Value>): Promise<Value> {
  const settings = applicationSettings();
  const kafka = settings.LACRE_KAFKA_BROKERS && createKafka(kafkaSettings(settings));
  const warn = ({ error }: { error?: string }, message: string): void => note(`${message}: ${error}`);
  return withDatabase(settings, (database) => work(new Groups(database, kafka, { ...consoleLogger, warn })));
}

export async function list(options: JsonOption): Promise<void> {
  const [groups, outbox] = await withGroups((each) => Promise.all([each.list(), each.outbox()]));
  const rows = groups.map((each) => [
    each.group,
    cell(each.topics.join(", ")),
    ...[each.lag, each.parked, each.dead].map((n) => n?.toLocaleString("en") ?? "?"),
    stateOf(each),
  ]);
  const header = ["GROUP", "TOPICS", "LAG", "PARKED", "DEAD", "STATE"];
  const [oldest] = outbox.toSorted((a, b) => b.ageMs - a.ageMs);
  report(
    options,
    groups,
    [
      rows.length > 0 ? table([header, ...rows]) : "No group has run on this database.",
      oldest
        ? `The outbox's oldest event, for ${oldest.topic}, is ${roughly(oldest.ageMs)} old.`
        : "The outbox is empty.",
    ].join("\n\n"),
  );
}

function stateOf({ active, paused, pausedBy, reason }: GroupStatus): string {
  if (!paused) return active ? "running" : "no consumer";
  return cell(`paused by ${pausedBy ?? "an outage"}${reason ? `: ${reason}` : ""}`, 120);
}

const change =
  (action: "pause" | "resume") =>
  async (group: string, options: JsonOption & Accountable): Promise<void> => {
    if (!(await withGroups((groups) => groups[action](group, options)))) {
      throw new Failure(`No group "${group}" has run on this database. See: lacre group list`, 1);
    }
    report(options, { group, paused: action === "pause" }, `${group} is ${action}d.`);
  };

export const pause = change("pause");
export const resume = change("resume");
