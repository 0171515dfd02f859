import { Command } from "commander";
import { LEVELS } from "../domain/access.js";
import { KINDS } from "../domain/legal-value.js";
import { command, day, encodingName, JSON_OPTION, lazily, oneOf, positiveInteger, repeated } from "./arguments.js";
import { version } from "./package.js";
import { ROLES } from "./role-names.js";
import { addSchemaCommands } from "./schemas/commands.js";
import { SERVICE_NAMES } from "./stack/names.js";
import { addStreamingCommands } from "./streaming/commands.js";

export const program = new Command("lacre")
  .description("Seal, find and prove documents; redrive Kafka's dead letters; check Avro schemas.")
  .version(version)
  .exitOverride()
  .showHelpAfterError("Add --help to see how to use it.")
  .addHelpText(
    "after",
    "\nExit status: 0 yes, 1 no (refused), 2 could not run.\n\nExample:\n  lacre seal report.pdf --out sealed",
  );

program.commandsGroup("Documents:");

command(program, "seal", "Stamp and sign PDFs, with no server", "lacre seal report.pdf --out sealed")
  .argument("<file...>", "PDFs, or folders of them")
  .requiredOption("--out <dir>", "where to write the sealed copies, under the same names")
  .option("--p12 <file>", "sign with this certificate; its password is read from LACRE_SIGNING_P12_PASSWORD")
  .option(
    "--locale <locale>",
    "the language of the stamp and metadata page: pt-BR or en",
    oneOf(["pt-BR", "en"]),
    "pt-BR",
  )
  .option("--time-zone <zone>", "the zone of the times shown (default: this machine's)")
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/seal.js")).seal));

command(
  program,
  "verify",
  "Check a PDF's signatures and what was added after them, with no server",
  "lacre verify sealed/report.pdf --trust root.pem",
)
  .argument("<file>", "a signed PDF")
  .option(
    "--trust <cert>",
    "require the last signer to lead to this certificate, bundle or folder; may be repeated",
    repeated,
  )
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/verify.js")).verify));

command(
  program,
  "capture",
  "Capture PDFs through the API; run again, it skips those already captured",
  "lacre capture letters/ --class 010.1 --access unit --out sealed",
  "lacre capture --manifest archive.csv --report result.csv",
)
  .argument("[path...]", "PDFs, or folders of them")
  .option("--manifest <file.csv>", "a spreadsheet with a row for each file; the options below fill its empty cells")
  .option("--encoding <name>", "the spreadsheet's, such as windows-1252 (default: utf-8)", encodingName)
  .option("--dry-run", "check the spreadsheet, show its rows as understood, and capture nothing")
  .option("--report <out.csv>", "write each file's result to a spreadsheet")
  .option("--class <code>", "the documents' class (default: the tenant's)")
  .option("--access <level>", `${LEVELS.join(", ")} (default: the tenant's)`, oneOf(LEVELS))
  .option("--legal-basis <id>", "for secret and classified")
  .option("--years <n>", "for classified: 5, 15 or 25", positiveInteger)
  .option("--role <id>", "the role to capture in, if you have several")
  .option("--kind <kind>", KINDS.join(" or "), oneOf(KINDS))
  .option("--signer <user>", "ask this user to sign; may be repeated, and you sign at once", repeated)
  .option("--out <dir>", "download the sealed copies here")
  .option("--concurrency <n>", "files in flight", positiveInteger, 8)
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/capture.js")).capture));

command(
  program,
  "search",
  "Find documents by their metadata, and by the content that you may read",
  "lacre search licitações 2026/0042 --from 2026-01-01",
  `lacre search '"pregão eletrônico" -anulado'`,
)
  .argument("[words...]", `words, "phrases" and -exclusions; put the last two inside single quotes`)
  .option("--class <code>", "only of this class")
  .option("--capturer <user>", "only those that this user captured")
  .option("--signer <user>", "only those that this user signed")
  .option("--from <date>", "captured on or after this day", day)
  .option("--to <date>", "captured on or before this day", day)
  .option("--limit <n>", "hits to show (default: 20)", positiveInteger)
  .option("--cursor <text>", "go on from an earlier search")
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/search.js")).search));

addStreamingCommands(program.commandsGroup("Dead letters and consumer groups:"));

addSchemaCommands(program.commandsGroup("Avro schemas:"));

program.commandsGroup("The local stack:");
const SERVICES = ["[service...]", `any of ${SERVICE_NAMES.join(", ")} (default: all)`] as const;

command(program, "up", "Install what is missing, start the local stack and keep it running", "lacre up --detach")
  .argument(...SERVICES)
  .option("-d, --detach", "return once it is ready, and leave it running")
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/up.js")).up));

command(program, "down", "Stop the local stack; its data stays", "lacre down kafka")
  .argument(...SERVICES)
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/down.js")).down));

command(program, "status", "Show what is running; with --json, the stack's settings too", "lacre status --json")
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/status.js")).status));

program.commandsGroup("Running Lacre:");

command(program, "serve", "Run roles on the configured servers", "lacre serve api workers")
  .argument("<role...>", `api, workers, or their parts: ${ROLES.join(", ")}`)
  .option(
    "--port <n>",
    "where to listen; without api, only /healthz, /readyz and /metrics (default: LACRE_PORT)",
    positiveInteger,
  )
  .action(lazily(async () => (await import("./commands/serve.js")).serve));

command(program, "migrate", "Create or update tables, topics, schemas and buckets", "lacre migrate")
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/migrate.js")).migrate));

const TENANT_EXAMPLE = "lacre tenant apply tenant.yaml --dry-run";
const tenant = command(program, "tenant", "Manage tenants", TENANT_EXAMPLE);
command(tenant, "apply", "Make a tenant's directory agree with a file", TENANT_EXAMPLE)
  .argument("<file>", "the tenant file, in YAML")
  .option("--dry-run", "list the changes and make none")
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/tenant.js")).apply));

const KEY_EXAMPLE = "lacre key create --tenant demo --user clerk";
const TENANT = ["--tenant <slug>", "the tenant"] as const;
command(
  program,
  "reindex",
  "Rebuild a tenant's search index, while captures and searches go on",
  "lacre reindex --tenant demo",
)
  .requiredOption(...TENANT)
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/reindex.js")).reindex));

const key = command(program, "key", "Manage API keys", KEY_EXAMPLE);
command(key, "create", "Print a new API key; it cannot be shown again", KEY_EXAMPLE)
  .requiredOption(...TENANT)
  .requiredOption("--user <id>", "whom the key stands for")
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/key.js")).create));
command(key, "list", "List a tenant's keys", "lacre key list --tenant demo")
  .requiredOption(...TENANT)
  .option("--user <id>", "only this user's")
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/key.js")).list));
command(key, "revoke", "Stop a key from working, at once", "lacre key revoke 3f9a1c07be52 --tenant demo")
  .argument("<id>", "the key's id, or the key itself")
  .requiredOption(...TENANT)
  .option(...JSON_OPTION)
  .action(lazily(async () => (await import("./commands/key.js")).revoke));
