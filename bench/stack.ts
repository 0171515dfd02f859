import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { packageFile } from "../cli/package.js";
import { LacreClient, type Operation } from "../lib/client/index.js";

export interface BenchStack {
  env: Record<string, string>;
  lacre(...args: string[]): string;
  /** Milliseconds of processor time that each service has used so far. Empty where there is no /proc. */
  cpu(): Record<string, number>;
  /** A service's resident bytes, on Linux. */
  memory(service: string): { now: number; peak: number };
}

/** Runs `work` on a new local stack, which is removed afterwards. */
export async function withStack(services: string[], work: (stack: BenchStack) => Promise<void>): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "lacre-bench-"));
  const clean = Object.entries(process.env).filter(
    ([name]) => !name.startsWith("LACRE_") || name === "LACRE_DOWNLOADS",
  );
  const lacre = (...args: string[]): string =>
    execFileSync(process.execPath, [packageFile("bin/lacre.js"), ...args], {
      env: { ...Object.fromEntries(clean), LACRE_HOME: home },
      encoding: "utf8",
    });
  const remove = (): void => {
    lacre("down");
    rmSync(home, { recursive: true });
  };
  process.once("exit", remove);
  process.once("SIGINT", () => process.exit(130));

  const status = JSON.parse(lacre("up", "--detach", "--json", ...services)) as {
    services: Record<string, { pid: number | null }>;
    env: Record<string, string>;
  };
  const running = Object.entries(status.services).filter(([, { pid }]) => pid && process.platform === "linux");
  await work({
    env: status.env,
    lacre,
    cpu: () => Object.fromEntries(running.map(([name, { pid }]) => [name, cpuOf(pid)])),
    memory(service) {
      const facts = readFileSync(`/proc/${status.services[service]?.pid}/status`, "utf8");
      const bytes = (name: string): number => 1024 * parseInt(facts.split(`${name}:`)[1] ?? "");
      return { now: bytes("VmRSS"), peak: bytes("VmHWM") };
    },
  });
}

export const clientOf = ({ env }: BenchStack): LacreClient =>
  new LacreClient({ url: env.LACRE_URL ?? "", apiKey: env.LACRE_API_KEY ?? "" });

export function expectCompleted({ state, error }: Operation): void {
  if (state !== "completed") throw new Error(`A capture ended ${state}: ${error?.detail ?? ""}`);
}

/** From dispatch to completed. */
export const captureMs = async (client: LacreClient, uploadId: string): Promise<number> =>
  1000 *
  (await timed(async () =>
    expectCompleted(await client.waitFor((await client.capture({ uploadId, name: "Ofício" })).token)),
  ));

export const verdict = (met: boolean): string => (met ? "met" : "MISSED");

/** The URL of an empty database on a stack. */
export async function newDatabase({ LACRE_ADMIN_DATABASE_URL: url = "" }: Record<string, string>): Promise<string> {
  const [client, name] = [new pg.Client(url), `scratch_${randomBytes(4).toString("hex")}`];
  await client.connect();
  await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
  return Object.assign(new URL(url), { pathname: name }).href;
}

/** Of a process and its children, those that have ended too. */
function cpuOf(pid: number | string | null): number {
  try {
    const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 15) ?? [];
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
    return 10 * sum(ticks.map(Number)) + sum(children.map(cpuOf));
  } catch {
    return 0;
  }
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export function percentile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))] ?? NaN;
}

export const median = (values: number[]): number => percentile(values, 0.5);

/** Seconds that `work` took. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}
