import type { Database, Tx } from "../../adapters/database.js";
import type { OpenLevel } from "../../domain/access.js";
import type { Locale } from "../../domain/tenant.js";

export interface Tenant {
  id: string;
  name: string;
  locale: Locale;
  timeZone: string;
  defaultAccess: OpenLevel;
}

/** The transaction's tenant, which is the only one that it can see. */
export const currentTenant = async (tx: Tx): Promise<Tenant | null> => (await tx.tenant.findFirst()) as Tenant | null;

export async function tenantIds({ prisma }: Database): Promise<string[]> {
  const rows = await prisma.$queryRaw<{ id: string }[]>`SELECT id FROM lacre.tenant_ids() AS id`;
  return rows.map((row) => row.id);
}
