import type { Rows, Tx } from "../../adapters/database.js";
import { findOperation, lockOperation } from "../../records/operations/operations.js";
import { notFound, Problem } from "../http/problem.js";

export const SIGNING_PROBLEMS = {
  403: "`forbidden`",
  404: "`not_found`: there is none that you may see",
  409: "`invalid_state`: it does not await signatures",
};

/** Locks a capture that awaits signatures, so that answers and a cancellation are taken one at a time. */
export async function lockAwaiting(tx: Tx, token: string, userId: string): Promise<Rows.Operation> {
  await lockOperation(tx, token);
  const row = await findOperation(tx, token, userId);
  if (!row) throw notFound("operation");
  if (row.state === "awaiting_signatures") return row;
  const advice = row.state === "queued" ? " Its file is still being checked: wait for the operation." : "";
  throw new Problem(409, "invalid_state", `This capture is ${row.state}, and does not await signatures.${advice}`);
}
