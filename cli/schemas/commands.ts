import { type Command, InvalidArgumentError, Option } from "commander";
import { LEVELS, type Rule, RULES } from "../../lib/avro/choices.js";
import { command, JSON_OPTION, lazily, oneOf } from "../arguments.js";

const DIR = ["[dir]", "a folder of .avsc files (default: ./schemas if there is one, else this folder)"] as const;
const LEVEL = ["--level <level>", LEVELS.join(", "), oneOf(LEVELS), "full"] as const;

const moreRules = (text: string, earlier: Rule[] = []): Rule[] => [
  ...earlier,
  ...text.split(",").map((name) => oneOf(RULES)(name.trim())),
];

function httpUrl(text: string): string {
  if (!/^https?:$/.test(URL.parse(text)?.protocol ?? ""))
    throw new InvalidArgumentError("It must be an http or https URL.");
  return text;
}

// An unset variable in a CI script must not turn the comparison off.
function notEmpty(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError("It is empty.");
  return text;
}

export function addSchemaCommands(program: Command): void {
  const example = "lacre schemas check schemas --against origin/main";
  const schemas = command(program, "schemas", "Check, publish and describe Avro schemas", example);

  command(schemas, "check", "Refuse any change that would break a reader; needs no server", example)
    .argument(...DIR)
    .option(
      "--against <dir|ref>",
      "a folder, or a git ref with all its history (default: HEAD, in a repository)",
      notEmpty,
    )
    .option("--since <ref>", "with git, leave out the versions that were replaced by this commit", notEmpty)
    .option("--registry <url>", "compare with every version in this registry", httpUrl)
    .option(...LEVEL)
    .option("--no-rules", "leave the house rules out")
    .option("--skip-rule <rule>", `leave one out: ${RULES.join(", ")}`, moreRules)
    .addOption(
      new Option("--format <format>", "text, or github for annotations")
        .argParser(oneOf(["text", "github"]))
        .conflicts("json"),
    )
    .option(...JSON_OPTION)
    .action(lazily(async () => (await import("./check.js")).check));

  command(
    schemas,
    "publish",
    "Register each topic's schema, and set its subject's level",
    "lacre schemas publish --dry-run",
  )
    .argument(...DIR)
    .option("--registry <url>", "where to (default: LACRE_REGISTRY_URL)", httpUrl)
    .option(...LEVEL)
    .option("--dry-run", "list the changes and make none")
    .option(...JSON_OPTION)
    .action(lazily(async () => (await import("./publish.js")).publish));

  command(
    schemas,
    "generate",
    "Write TypeScript types, an AsyncAPI document and a page of topics",
    "lacre schemas generate --types src/events.ts --asyncapi asyncapi.yaml --check",
  )
    .argument(...DIR)
    .option("--types <file>", "TypeScript: the values' types, and each topic's options")
    .option("--asyncapi <file>", "AsyncAPI 3, as JSON if the name ends in .json, else as YAML")
    .option("--docs <file>", "Markdown: the topics and their fields")
    .option("--check", "write nothing, and exit 1 if a file is stale")
    .option(...JSON_OPTION)
    .action(lazily(async () => (await import("./generate.js")).generate));
}
