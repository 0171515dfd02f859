import { err, ok, type Result } from "../result.js";
import { draft, inspect } from "./draft.js";
import { finish } from "./finish.js";
import { asPdfFile } from "./open.js";
import { type Refusal, Refused } from "./refusal.js";
import { Revision } from "./revisions/revision.js";
import { type Verification, verifyRevision } from "./verify/verify.js";

const verify = ({ file, roots }: { file: Uint8Array; roots: Uint8Array[] }): Verification =>
  verifyRevision(new Revision(asPdfFile(file)), roots);

/** The work that keeps a thread busy. Each takes and gives plain data, so it can be done in any thread. */
const STEPS = { inspect, draft, finish, verify };

export type Step = keyof typeof STEPS;
export type JobOf<Name extends Step> = Parameters<(typeof STEPS)[Name]>[0];
export type OutcomeOf<Name extends Step> = Result<Awaited<ReturnType<(typeof STEPS)[Name]>>, Refusal>;
export type RunStep = <Name extends Step>(step: Name, job: JobOf<Name>) => Promise<OutcomeOf<Name>>;

export const runHere: RunStep = async (step, job) => {
  try {
    return ok((await STEPS[step](job as never)) as never);
  } catch (error) {
    if (error instanceof Refused) return err(error.refusal);
    throw error;
  }
};
