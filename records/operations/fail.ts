import type { Tx } from "../../adapters/database.js";
import type { Failure } from "../../domain/operation.js";

/** Ends an operation as failed, unless it has ended already. */
export async function failOperation(tx: Tx, token: string, error: Failure): Promise<void> {
  const step = JSON.stringify({ state: "failed", at: new Date() });
  await tx.$executeRaw`
    UPDATE operations SET state = 'failed', history = history || ${step}::jsonb, error = ${JSON.stringify(error)}::jsonb
    WHERE token = ${token}::uuid AND state NOT IN ('completed', 'failed', 'cancelled')`;
}
