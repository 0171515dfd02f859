import { randomInt, randomUUID } from "node:crypto";
import type { Tx } from "../../adapters/database.js";
import type { CaptureInput } from "../../domain/capture.js";
import { isAtRest, type State } from "../../domain/operation.js";
import { drawRegister } from "../../domain/register.js";
import { type Signer, signingOutcome } from "../../domain/signing.js";
import { localTime } from "../../domain/time.js";
import { namedQuery } from "../../records/sql.js";
import type { Person } from "../../render/seal-content.js";
import type { Audience } from "../../render/words.js";

interface Reservation {
  register: string;
  documentId: string;
}

/** A capture as it was requested. */
export interface Request extends Audience {
  tenantId: string;
  token: string;
  input: CaptureInput;
  capturerId: string;
  externalId: string | null;
  uploadKey: string;
  originalSha256: string;
  signers: Signer[];
  replacedRegister: string | null;
  issuer: string;
  className: string;
  legalBasisName: string | null;
  /** The capturer, then the signers. */
  people: [Person, ...Person[]];
}

/** One that is being sealed. */
export type Capture = Request & Reservation;

type Row = Omit<Request, "tenantId" | "token"> & {
  state: State;
  register: string | null;
  documentId: string | null;
};

const begin = namedQuery<Row>(new URL("./begin.sql", import.meta.url));

/**
 * Marks a capture as processing and reserves its register, once. One whose signers are still to be asked gets neither.
 * Undefined if there is nothing to do: it has ended, or awaits them.
 */
export async function beginCapture(tx: Tx, tenantId: string, token: string): Promise<Capture | Request | undefined> {
  const [row] = await begin(tx, token, JSON.stringify({ state: "processing", at: new Date() }));
  if (!row) throw new Error(`The operation ${token} does not exist.`);
  if (isAtRest(row.state)) return undefined;
  const { register, documentId, ...request } = row;
  if (signingOutcome(row.signers) === "waiting") return { ...request, tenantId, token };
  const reservation =
    register && documentId ? { register, documentId } : await reserve(tx, tenantId, token, row.timeZone);
  return { ...row, ...reservation, tenantId, token };
}

/** Draws until a register is free. If another worker with the same message reserved one meanwhile, that one stands. */
async function reserve(tx: Tx, tenantId: string, token: string, timeZone: string): Promise<Reservation> {
  const documentId = randomUUID();
  for (;;) {
    const register = drawRegister(localTime(new Date(), timeZone).year, randomInt);
    const inserted = await tx.$executeRaw`
      INSERT INTO registers (tenant_id, register, token, subject_id)
      VALUES (${tenantId}, ${register}, ${token}::uuid, ${documentId}::uuid) ON CONFLICT DO NOTHING`;
    if (inserted === 1) return { register, documentId };
    const other = await tx.register.findFirst({ where: { token } });
    if (other) return { register: other.register, documentId: other.subjectId };
  }
}
