import type { Rows, Tx } from "../../adapters/database.js";
import type { CaptureInput } from "../../domain/capture.js";
import type { State } from "../../domain/operation.js";
import { maySee, type Signer } from "../../domain/signing.js";
import { isUuid } from "../../domain/text.js";

export const signersOf = (row: Rows.Operation | Rows.Document): Signer[] => row.signers as unknown as Signer[];

export const inputOf = (row: Rows.Operation): CaptureInput => row.input as unknown as CaptureInput;

/** Null if there is none that this user may see. */
export async function findOperation(tx: Tx, token: string, userId: string): Promise<Rows.Operation | null> {
  const row = isUuid(token) ? await tx.operation.findFirst({ where: { token } }) : null;
  return row && maySee(userId, row.requesterId, signersOf(row)) ? row : null;
}

/** Makes whoever else would change it wait for this transaction, and then see what it did. */
export async function lockOperation(tx: Tx, token: string): Promise<State | undefined> {
  if (!isUuid(token)) return undefined;
  const [row] = await tx.$queryRaw<
    { state: State }[]
  >`SELECT state FROM operations WHERE token = ${token}::uuid FOR UPDATE`;
  return row?.state;
}

/** False if it was not in the state `from`. */
export async function advanceOperation(tx: Tx, token: string, from: State, to: State): Promise<boolean> {
  const step = JSON.stringify({ state: to, at: new Date() });
  const changed = await tx.$executeRaw`
    UPDATE operations SET state = ${to}, history = history || ${step}::jsonb WHERE token = ${token}::uuid AND state = ${from}`;
  return changed === 1;
}
