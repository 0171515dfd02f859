import type { Command } from "commander";
import { command, JSON_OPTION, lazily, oneOf, positiveInteger } from "../arguments.js";
import { duration, moment } from "../time-arguments.js";

const inspecting = (): Promise<typeof import("./inspect.js")> => import("./inspect.js");
const deciding = (): Promise<typeof import("./decide.js")> => import("./decide.js");
const grouping = (): Promise<typeof import("./group.js")> => import("./group.js");

const ACTOR = ["--actor <name>", "who is doing it (default: your user name)"] as const;
const REASON = ["--reason <text>", "why, for the record"] as const;

const withSource = (dlq: Command): Command =>
  dlq
    .option("--kafka-topic <topic>", "work on another framework's dead-letter topic instead")
    .option("--origin-header <name>", "with --kafka-topic, the header that names each record's topic")
    .option("--to <topic>", "with --kafka-topic, the topic that every record goes back to")
    .option(...JSON_OPTION);

const withScope = (dlq: Command): Command =>
  dlq
    .option("--group <group>", "only this consumer group's")
    .option("--topic <topic>", "only from this topic")
    .option("--tenant <slug>", "only with this lacre-tenant header")
    .option(
      "--since <time>",
      "only from then on: 2026-03-31, 2026-03-31T14:05, or 2h for two hours ago",
      moment("start"),
    )
    .option("--until <time>", "only up to then", moment("end"))
    .option("--limit <n>", "at most this many", positiveInteger);

const withFilters = (dlq: Command): Command =>
  withSource(
    withScope(dlq)
      .option("--key <key>", "only of this key")
      .option("--cause <cause>", "only of this cause, as `dlq stats` names it")
      .option("--error <text>", "only those whose error has this text"),
  );

const withDecision = (dlq: Command): Command =>
  withFilters(dlq)
    .argument("[id...]", "as `dlq list` gives them")
    .option("--all", "every one, when there is no id and no filter")
    .option("--dry-run", "count them and change nothing")
    .option(...ACTOR);

function addDlq(program: Command): void {
  const dlq = command(
    program,
    "dlq",
    "Inspect, redrive and discard dead letters",
    "lacre dlq stats",
    "lacre dlq redrive --cause 5f2b9c1e --wait",
  );
  withFilters(command(dlq, "stats", "Count dead letters by cause", "lacre dlq stats --since 2h")).action(
    lazily(async () => (await inspecting()).stats),
  );
  withFilters(command(dlq, "list", "List dead letters", "lacre dlq list --group billing --error timeout")).action(
    lazily(async () => (await inspecting()).list),
  );
  withSource(
    command(dlq, "show", "Show a dead letter's payload, headers, errors and what waits behind it", "lacre dlq show 42"),
  )
    .argument("<id>", "as `dlq list` gives it")
    .action(lazily(async () => (await inspecting()).show));
  withDecision(
    command(
      dlq,
      "redrive",
      "Deliver dead letters again, to the group that failed",
      "lacre dlq redrive --group billing --rate 50 --wait",
      'lacre dlq redrive 42 --payload fixed.json --reason "The amount was negative"',
      "lacre dlq redrive --kafka-topic orders-dlt --all",
    ),
  )
    .option(...REASON)
    .option("--rate <n>", "at most this many a second", positiveInteger)
    .option("--wait", "wait until each has gone through or died again")
    .option("--payload <file>", "for one message, deliver this instead: JSON on an Avro or JSON topic; - for stdin")
    .action(lazily(async () => (await deciding()).redrive));
  withDecision(
    command(
      dlq,
      "discard",
      "Give up on dead letters, and free their keys",
      'lacre dlq discard 42 --reason "A test order"',
    ),
  )
    .requiredOption(...REASON)
    .action(lazily(async () => (await deciding()).discard));
  withSource(withScope(command(dlq, "history", "Show who did what, and why", "lacre dlq history --since 3d")))
    .argument("[id...]", "only about these dead letters")
    .action(lazily(async () => (await inspecting()).history));
}

function addGroup(program: Command): void {
  const group = command(program, "group", "Watch, pause and resume consumer groups", "lacre group list");
  command(group, "list", "Show each group's lag, parked and dead counts, and the outbox's age", "lacre group list")
    .option(...JSON_OPTION)
    .action(lazily(async () => (await grouping()).list));
  for (const [action, summary, example] of [
    [
      "pause",
      "Stop a group from starting messages, until it is resumed",
      'lacre group pause billing --reason "Upgrade"',
    ],
    ["resume", "Let a paused group go on", "lacre group resume billing"],
  ] as const) {
    command(group, action, summary, example)
      .argument("<group>", "as `group list` names it")
      .option(...REASON)
      .option(...ACTOR)
      .option(...JSON_OPTION)
      .action(lazily(async () => (await grouping())[action]));
  }
}

function addConsume(program: Command): void {
  command(
    program,
    "consume",
    "POST a topic's messages to a service, with order, retries and dead letters",
    "lacre consume --topic orders --group billing --post http://localhost:8080/orders",
  )
    .requiredOption("--topic <topic>", "the topic to read")
    .requiredOption("--group <group>", "the consumer group")
    .requiredOption("--post <url>", "2xx is done, 422 dead, 429 postponed, 503 an outage, anything else retried")
    .option("--attempts <n>", "before a message is dead", positiveInteger, 5)
    .option("--first-delay <duration>", "before the first retry; it then doubles (default: 1s)", duration)
    .option("--max-delay <duration>", "between retries (default: 60s)", duration)
    .option("--timeout <duration>", "for each request (default: 30s)", duration)
    .option("--concurrency <n>", "requests in flight", positiveInteger, 64)
    .option(
      "--ordering <ordering>",
      "key, or none to let a key's messages pass a failing one",
      oneOf(["key", "none"]),
      "key",
    )
    .option(
      "--format <format>",
      "auto; avro to refuse any other value; or bytes to decode none",
      oneOf(["auto", "avro", "bytes"]),
      "auto",
    )
    .action(lazily(async () => (await import("./consume.js")).consume));
}

export function addStreamingCommands(program: Command): void {
  addDlq(program);
  addGroup(program);
  addConsume(program);
}
