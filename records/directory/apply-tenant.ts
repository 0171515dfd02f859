import { isDeepStrictEqual } from "node:util";
import type { Rows, Tx } from "../../adapters/database.js";
import type { TenantFile } from "../../domain/tenant.js";

export interface DirectoryChange {
  /** `skip` is an entry of the file whose row came from elsewhere, and is left alone. */
  action: "create" | "update" | "deactivate" | "skip";
  kind: string;
  id: string;
}

interface Entry {
  tenantId: string;
  id: string;
  active: boolean;
  managed: boolean;
}

/** What the directory's Prisma models have in common. */
interface Table<Row> {
  findMany(): Promise<Row[]>;
  createMany(input: { data: Row[] }): Promise<unknown>;
  updateMany(input: { where: { id: string }; data: Row }): Promise<unknown>;
}

/** Changes to a tenant's directory take turns, until the end of the transaction. */
export async function lockDirectory(tx: Tx, tenantId: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${`directory ${tenantId}`}, 0))`;
}

/** Makes the directory agree with a tenant file. Rows that the file once had and now lacks are deactivated. */
export async function applyTenant(tx: Tx, file: TenantFile, { dryRun = false } = {}): Promise<DirectoryChange[]> {
  const { slug: tenantId, name, locale, timeZone, defaultAccess } = file;
  const changes: DirectoryChange[] = [];
  await lockDirectory(tx, tenantId);

  const tenant = { id: tenantId, name, locale, timeZone, defaultAccess };
  const stored = await tx.tenant.findFirst();
  if (!isDeepStrictEqual(stored, tenant)) {
    changes.push({ action: stored ? "update" : "create", kind: "tenant", id: tenantId });
    if (!dryRun) await tx.tenant.upsert({ where: { id: tenantId }, create: tenant, update: tenant });
  }

  async function sync<Row extends Entry>(
    kind: string,
    table: Table<Row>,
    entries: Omit<Row, "tenantId" | "managed">[],
  ): Promise<void> {
    const rows = new Map((await table.findMany()).map((row) => [row.id, row]));
    const [created, updated]: [Row[], Row[]] = [[], []];
    for (const entry of entries) {
      const wanted = { ...entry, tenantId, managed: true } as Row;
      const row = rows.get(wanted.id);
      rows.delete(wanted.id);
      if (isDeepStrictEqual(row, wanted)) continue;
      changes.push({ action: !row ? "create" : row.managed ? "update" : "skip", kind, id: wanted.id });
      if (!row) created.push(wanted);
      else if (row.managed) updated.push(wanted);
    }
    for (const row of rows.values()) {
      if (!row.managed || !row.active) continue;
      changes.push({ action: "deactivate", kind, id: row.id });
      updated.push({ ...row, active: false });
    }
    if (dryRun) return;
    await table.createMany({ data: created });
    for (const data of updated) await table.updateMany({ where: { id: data.id }, data });
  }

  await sync<Rows.Agency>(
    "agency",
    tx.agency,
    file.agencies.map(({ id, name, active }) => ({ id, name, active })),
  );
  await sync<Rows.Unit>(
    "unit",
    tx.unit,
    file.agencies.flatMap((agency) => agency.units.map((unit) => ({ ...unit, agencyId: agency.id }))),
  );
  await sync<Rows.User>(
    "user",
    tx.user,
    file.users.map(({ id, name, email = null, permissions, active }) => ({ id, name, email, permissions, active })),
  );
  await sync<Rows.Role>(
    "role",
    tx.role,
    file.users.flatMap((user) => user.roles.map(({ unit, ...role }) => ({ ...role, unitId: unit, userId: user.id }))),
  );
  await sync<Rows.LegalBasis>("legal basis", tx.legalBasis, file.legalBases);
  await sync<Rows.Class>(
    "class",
    tx.class,
    file.classes.map(({ code, default: isDefault, retention, ...rest }) => ({
      ...rest,
      id: code,
      isDefault,
      retentionAfter: retention?.after ?? null,
      retentionThen: retention?.then ?? null,
    })),
  );
  return changes;
}
