import { ok, type Result } from "../lib/result.js";
import { inconsistencies, TenantFile } from "./tenant.js";
import { type Mistake, parseYamlFile } from "./yaml-file.js";

/** Reads a tenant file, or lists its mistakes with their lines. */
export function parseTenantFile(text: string): Result<TenantFile, Mistake[]> {
  const parsed = parseYamlFile(text, TenantFile, inconsistencies);
  return parsed.ok ? ok(parsed.value.value) : parsed;
}
