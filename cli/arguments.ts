import { type Command, InvalidArgumentError } from "commander";
import { readDate } from "./manifest/dates.js";

/** Adds a command with an example in its help. */
export function command(parent: Command, usage: string, summary: string, ...examples: string[]): Command {
  const lines = examples.map((example) => `  ${example}`).join("\n");
  return parent.command(usage).description(summary).addHelpText("after", `\nExample:\n${lines}`);
}

export const JSON_OPTION = ["--json", "print the result as one JSON value"] as const;

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("It must be a whole number above zero.");
  return Number(text);
}

/** One of `choices`, typed in any letter case. */
export const oneOf =
  <Choice extends string>(choices: readonly Choice[]) =>
  (text: string): Choice => {
    const choice = choices.find((each) => each.toLowerCase() === text.toLowerCase());
    if (!choice) throw new InvalidArgumentError(`It must be one of: ${choices.join(", ")}.`);
    return choice;
  };

/** Loads a command's module only when it runs, so that `--help` and each command pay for no other. */
export const lazily =
  <Arguments extends unknown[]>(load: () => Promise<(...values: Arguments) => unknown>) =>
  async (...values: unknown[]): Promise<void> => {
    await (
      await load()
    )(...(values as Arguments));
  };

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export function encodingName(text: string): string {
  try {
    return new TextDecoder(text).encoding;
  } catch {
    throw new InvalidArgumentError("It must name an encoding, such as utf-8, windows-1252 or utf-16.");
  }
}

export function day(text: string): string {
  const date = readDate(text.trim());
  if (!date.ok) throw new InvalidArgumentError(date.error);
  return date.value.slice(0, 10);
}
