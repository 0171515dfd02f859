import { createKey, keyId } from "../../records/directory/keys.js";
import { auditCommand, inTenant } from "../admin.js";
import { Failure } from "../failure.js";
import { type JsonOption, report, table } from "../output.js";
import { currentSettings } from "../settings.js";

type Options = JsonOption & { tenant: string };

export async function create(options: Options & { user: string }): Promise<void> {
  const { tenant, user } = options;
  const key = await inTenant(currentSettings(), tenant, async (tx) => {
    if (!(await tx.user.findFirst({ where: { id: user, active: true } })))
      throw new Failure(`The tenant ${tenant} has no active user "${user}".`, 1);
    const made = await createKey(tx, tenant, user);
    await auditCommand(tx, tenant, "key.create", keyId(made), { user });
    return made;
  });
  report(options, { id: keyId(key), key }, key);
}

export async function list(options: Options & { user?: string }): Promise<void> {
  const rows = await inTenant(currentSettings(), options.tenant, (tx) =>
    tx.apiKey.findMany({ where: { userId: options.user }, orderBy: { createdAt: "asc" } }),
  );
  const keys = rows.map(({ id, userId, createdAt, revokedAt }) => ({ id, user: userId, createdAt, revokedAt }));
  const lines = keys.map((key) => [key.id, key.user, key.createdAt.toISOString(), key.revokedAt?.toISOString() ?? ""]);
  report(options, keys, table([["ID", "USER", "CREATED", "REVOKED"], ...lines]));
}

export async function revoke(idOrKey: string, options: Options): Promise<void> {
  const id = keyId(idOrKey);
  await inTenant(currentSettings(), options.tenant, async (tx) => {
    if (!(await tx.apiKey.findFirst({ where: { id } }))) {
      throw new Failure(`The tenant ${options.tenant} has no key ${id}. See: lacre key list`, 1);
    }
    await tx.apiKey.updateMany({ where: { id, revokedAt: null }, data: { revokedAt: new Date() } });
    await auditCommand(tx, options.tenant, "key.revoke", id);
  });
  report(options, { id, revoked: true }, `Key ${id} is revoked.`);
}
