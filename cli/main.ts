import { CommanderError } from "commander";
import { explain } from "./failure.js";
import { note } from "./output.js";
import { program } from "./program.js";

// A reader that has seen enough, such as `head`, is not a failure.
process.stdout.on("error", () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  const failure = explain(error);
  note(failure.message);
  process.exit(failure.exitCode);
}
