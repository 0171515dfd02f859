import { readFile, stat } from "node:fs/promises";
import type { TenantFile } from "../../domain/tenant.js";
import { parseTenantFile } from "../../domain/tenant-file.js";
import { applyTenant } from "../../records/directory/apply-tenant.js";
import { asAdmin, auditCommand } from "../admin.js";
import { Failure } from "../failure.js";
import { count, type JsonOption, report, table } from "../output.js";
import { currentSettings } from "../settings.js";

const MAX_MB = 32;

export async function apply(path: string, options: JsonOption & { dryRun?: boolean }): Promise<void> {
  const { dryRun = false } = options;
  const file = await readTenantFile(path);
  const changes = await asAdmin(currentSettings(), (database) =>
    database.withTenant(file.slug, async (tx) => {
      const all = await applyTenant(tx, file, { dryRun });
      const changes = all.filter(({ action }) => action !== "skip");
      if (!dryRun && changes.length > 0) await auditCommand(tx, file.slug, "tenant.apply", file.slug, { changes });
      return all;
    }),
  );
  const made = changes.filter((change) => change.action !== "skip").length;
  const summary = made === 0 ? "nothing to change" : `${count(made, "change")} ${dryRun ? "would be made" : "made"}`;
  const lines = table(changes.map(({ action, kind, id }) => [action, kind, id]));
  report(options, { tenant: file.slug, dryRun, changes }, `${lines}\n${file.slug}: ${summary}.`.trim());
}

export async function readTenantFile(path: string): Promise<TenantFile> {
  const found = await stat(path);
  if (found.isDirectory()) throw new Failure(`${path} is a folder. Name the tenant file.`);
  if (found.size > MAX_MB * 2 ** 20) throw new Failure(`${path} is over ${MAX_MB} MB, the limit for a tenant file.`, 1);
  const parsed = parseTenantFile(decode(await readFile(path), path));
  if (parsed.ok) return parsed.value;
  const lines = parsed.error.map(({ line, message }) => `${path}, line ${line}: ${message}`);
  throw new Failure([...lines, "Nothing was applied."].join("\n"), 1);
}

function decode(bytes: Uint8Array, path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Failure(`${path} is not in UTF-8. Save it with that encoding.`, 1);
  }
}
