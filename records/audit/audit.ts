import type { Tx } from "../../adapters/database.js";

export interface Actor {
  tenantId: string;
  /** Null for someone who has not signed in. */
  userId: string | null;
}

const enter =
  (outcome: "allowed" | "denied") =>
  async (
    tx: Tx,
    { tenantId, userId }: Actor,
    action: string,
    resource: string,
    details: object = {},
  ): Promise<void> => {
    await tx.$executeRaw`
      INSERT INTO lacre_audit.entries (tenant_id, actor, action, resource, outcome, details)
      VALUES (${tenantId}, ${userId}, ${action}, ${resource}, ${outcome}, ${JSON.stringify(details)}::jsonb)`;
  };

/** In the transaction of the deed, so that there is neither without the other. `details` are ids, never free text. */
export const audit = enter("allowed");

export const auditDenial = enter("denied");
