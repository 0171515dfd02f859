import type { Tx } from "../../adapters/database.js";
import { publish, type Topics } from "../../adapters/topics.js";
import type { Failure, State } from "../../domain/operation.js";
import { auditDenial } from "../audit/audit.js";
import { advanceOperation } from "./operations.js";

interface Named {
  tenantId: string;
  token: string;
}

/** Ends an operation as failed, unless it has ended already. */
export async function failOperation(tx: Tx, topics: Topics, { tenantId, token }: Named, error: Failure): Promise<void> {
  const step = JSON.stringify({ state: "failed", at: new Date() });
  const [failed] = await tx.$queryRaw<{ userId: string }[]>`
    UPDATE operations SET state = 'failed', history = history || ${step}::jsonb, error = ${JSON.stringify(error)}::jsonb
    WHERE token = ${token}::uuid AND state NOT IN ('completed', 'failed', 'cancelled')
    RETURNING requester_id AS "userId"`;
  if (!failed) return;
  await auditDenial(tx, { tenantId, ...failed }, "document.capture", token, { code: error.code });
  await publish(tx, topics.operationChanged, tenantId, token, { token, state: "failed" });
}

/** Brings an operation to a state that people are told of. False if it was not in the state `from`. */
export async function restOperation(
  tx: Tx,
  topics: Topics,
  { tenantId, token }: Named,
  from: State,
  state: "awaiting_signatures" | "cancelled",
): Promise<boolean> {
  const advanced = await advanceOperation(tx, token, from, state);
  if (advanced) await publish(tx, topics.operationChanged, tenantId, token, { token, state });
  return advanced;
}
