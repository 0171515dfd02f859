import { Tinypool } from "tinypool";
import { movable } from "./movable.js";
import { type JobOf, runHere, type Step } from "./steps.js";
import { typeface } from "./typeface.js";

export function warm(): void {
  typeface("regular");
  typeface("bold");
}

export async function run({ step, job }: { step: Step; job: JobOf<Step> }): Promise<unknown> {
  const outcome = await runHere(step, job);
  const buffers = outcome.ok ? movable(outcome.value) : [];
  return Tinypool.move({ [Tinypool.transferableSymbol]: buffers, [Tinypool.valueSymbol]: outcome } as never);
}
