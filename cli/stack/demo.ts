import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Settings } from "../../adapters/settings.js";
import { LacreClient } from "../../lib/client/index.js";
import { applyTenant } from "../../records/directory/apply-tenant.js";
import { createKey, keyId } from "../../records/directory/keys.js";
import { currentTenant } from "../../records/directory/tenants.js";
import { asAdmin } from "../admin.js";
import { readTenantFile } from "../commands/tenant.js";
import { Failure } from "../failure.js";
import { writeWhole } from "../files.js";
import { packageFile } from "../package.js";
import { step } from "../progress.js";
import { type Config, logFile, readConfig, writeConfig } from "./home.js";

const DEMO_USER = "clerk";
const SAMPLE_TIMEOUT_MS = 120_000;

/** Gives a database that lacks them the demo tenant and a key. What people changed afterwards stays changed. */
export async function applyDemo(home: string, config: Config, settings: Settings): Promise<void> {
  const tenant = await readTenantFile(packageFile("examples/tenant.yaml"));
  const key = await asAdmin(settings, (database) =>
    database.withTenant(tenant.slug, async (tx) => {
      if (!(await currentTenant(tx))) await applyTenant(tx, tenant);
      const known = await tx.apiKey.findFirst({ where: { id: keyId(config.demoKey ?? "") } });
      return known ? undefined : createKey(tx, tenant.slug, DEMO_USER);
    }),
  );
  if (key) writeConfig(home, Object.assign(config, { demoKey: key }));
}

/** Captures the sample through the API, the first time. Returns its sealed copy's path, while that file exists. */
export async function captureSample(home: string, signal: AbortSignal): Promise<string | undefined> {
  const config = readConfig(home);
  if (!config?.demoKey) return undefined;
  if (config.sample) return existsSync(config.sample) ? config.sample : undefined;

  const client = new LacreClient({ url: `http://127.0.0.1:${config.ports.api}`, apiKey: config.demoKey });
  const sample = await step("Capturing a sample PDF", async () => {
    const { token } = await client.capture({
      uploadId: await client.upload(await readFile(packageFile("examples/oficio.pdf"))),
      name: "Ofício nº 42/2026: adoção do documento eletrônico",
      signers: [{ user: DEMO_USER }],
      access: { level: "public" },
    });
    const { result, error } = await client
      .waitFor(token, { signal: AbortSignal.any([signal, AbortSignal.timeout(SAMPLE_TIMEOUT_MS)]) })
      .catch(() => ({ result: undefined, error: { detail: `See ${logFile(home, "workers")}` } }));
    if (!result) throw new Failure(`The sample was not captured. ${error?.detail ?? ""}`);
    const path = join(home, `sample-${result.register}.pdf`);
    await writeWhole(path, await client.download(result.documentId));
    return path;
  });
  writeConfig(home, { ...config, sample });
  return sample;
}
