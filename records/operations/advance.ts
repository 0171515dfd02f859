import type { Tx } from "../../adapters/database.js";
import type { Failure, State } from "../../domain/operation.js";

/** Moves an unfinished operation to a state that it is not in. False if it was there already, or had ended. */
export async function advance(
  tx: Tx,
  token: string,
  state: State,
  { result, error }: { result?: object; error?: Failure } = {},
): Promise<boolean> {
  const step = JSON.stringify([{ state, at: new Date() }]);
  const changed = await tx.$executeRaw`
    UPDATE operations
    SET state = ${state}, history = history || ${step}::jsonb,
      result = ${result ? JSON.stringify(result) : null}::jsonb, error = ${error ? JSON.stringify(error) : null}::jsonb
    WHERE token = ${token}::uuid AND state NOT IN ('completed', 'failed', 'cancelled', ${state})`;
  return changed === 1;
}
