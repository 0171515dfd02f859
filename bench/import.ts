// A spreadsheet's import, killed half way and run again, beside a colleague's single captures.
// Usage: npm run bench:import [-- ROWS]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import pg from "pg";
import { table } from "../cli/output.js";
import { packageFile } from "../cli/package.js";
import { captureMs, clientOf, median, percentile, timed, withStack } from "./stack.js";

const ROWS = Number(process.argv[2] ?? 20_000);
const letter = readFileSync(packageFile("examples/oficio.pdf"));

function writeArchive(folder: string): string {
  mkdirSync(folder);
  const rows = Array.from({ length: ROWS }, (_, index) => {
    writeFileSync(join(folder, `${index}.pdf`), Buffer.concat([letter, Buffer.from(`%${index}\n`)]));
    return `${index}.pdf;Ofício ${index};${index};31/03/2026`;
  });
  writeFileSync(join(folder, "archive.csv"), ["\uFEFFfile;name;externalId;producedAt", ...rows].join("\r\n"));
  return join(folder, "archive.csv");
}

await withStack([], async (stack) => {
  const { env } = stack;
  const [client, database] = [clientOf(stack), new pg.Pool({ connectionString: env.LACRE_ADMIN_DATABASE_URL })];
  const manifest = writeArchive(join(env.LACRE_HOME ?? "", "archive"));
  const small = await client.upload(letter);
  const imported = async (): Promise<number> =>
    Number((await database.query<{ count: string }>("SELECT count(external_id) FROM operations")).rows[0]?.count);
  const idle: number[] = [];
  while (idle.length < 100) idle.push(await captureMs(client, small));

  const during: number[] = [];
  async function run(options: string[], killAt = Infinity): Promise<void> {
    const args = [packageFile("bin/lacre.js"), "capture", "--manifest", manifest, ...options];
    const child = spawn(process.execPath, args, { env, stdio: ["ignore", "ignore", "inherit"] });
    const ended = once(child, "exit");
    while ((await Promise.race([ended, setTimeout(1_000)])) === undefined) {
      if (killAt < Infinity) during.push(await captureMs(client, small));
      if ((await imported()) >= killAt) child.kill("SIGKILL");
    }
    if (child.exitCode) throw new Error(`The import exited ${child.exitCode}.`);
  }
  const checking = await timed(() => run(["--dry-run"]));
  const seconds = (await timed(() => run([], ROWS / 2))) + (await timed(() => run([])));
  const again = await timed(() => run([]));

  const spread = (samples: number[]): string =>
    `median ${median(samples).toFixed(0)} ms, p95 ${percentile(samples, 0.95).toFixed(0)} ms`;
  console.log(
    table([
      [`Checking ${ROWS} rows`, `${checking.toFixed(1)} s`],
      ["Importing, killed once", `${seconds.toFixed(0)} s, ${(ROWS / seconds).toFixed(0)} a second`],
      ["A third run, with nothing to do", `${again.toFixed(0)} s`],
      ["Captures made", `${await imported()}`],
      ["Another capture, idle", spread(idle.slice(50))],
      ["  during the import", spread(during)],
    ]),
  );
  await database.end();
});
