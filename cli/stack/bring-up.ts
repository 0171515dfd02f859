import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { readSettings } from "../../adapters/settings.js";
import { migrateAll } from "../commands/migrate.js";
import { packageFile } from "../package.js";
import { step } from "../progress.js";
import { configure } from "./configure.js";
import { forgetStaleWishes, startService, stopServices } from "./control.js";
import { applyDemo } from "./demo.js";
import { isReplaced, stackEnvironment } from "./environment.js";
import type { Config } from "./home.js";
import { programFolders } from "./install/folders.js";
import { installPrograms, installTesseract } from "./install/programs.js";
import { withLock } from "./lock.js";
import { APP_NAMES, type AppName, isApp, SERVER_NAMES, type ServerName, type ServiceName } from "./names.js";
import { type Launch, readLaunch } from "./run-files.js";
import { servers } from "./servers/index.js";
import { probeHttp, UTF8_LOCALE } from "./servers/server.js";
import { dataFolder, makeServerFolder, serverUser } from "./unprivileged.js";

/** Installs, starts and migrates whatever `targets` need, and resolves when they are all ready. */
export async function bringUp(
  home: string,
  targets: ServiceName[],
  { everything, signal }: { everything: boolean; signal: AbortSignal },
): Promise<void> {
  // Programs and the folders above the data must be open to the servers' user. What is private says so itself.
  process.umask(0o022);
  mkdirSync(home, { recursive: true });
  for (const name of ["run", "logs"]) mkdirSync(join(home, name), { recursive: true, mode: 0o700 });

  // The home's own lock is taken only for moments. This one makes a second `up` wait for the first to finish.
  await withLock(
    join(home, "run"),
    async () => {
      forgetStaleWishes(home);
      const config = await configure(home, targets, everything);
      const local = SERVER_NAMES.filter((name) => targets.includes(name) && !isReplaced(config, name));
      await installPrograms(local, signal);
      if (targets.includes("workers") && !config.given.LACRE_TESSERACT) await installTesseract(signal);
      await startAll(local, (name, stop) => startServer(home, config, name, stop), signal);

      if (targets.some(isApp)) {
        const settings = readSettings(stackEnvironment(home, config));
        await step("Migrating", async () => {
          await migrateAll(settings);
          await applyDemo(home, config, settings);
        });
      }
      // One that is running already is restarted only if its settings have changed.
      const apps = APP_NAMES.filter((name) => targets.includes(name) || readLaunch(home, name));
      await startAll(apps, (name, stop) => startApp(home, config, name, stop), signal);
      await stopServices(
        home,
        SERVER_NAMES.filter((name) => isReplaced(config, name)),
      );
    },
    signal,
  );
}

/** The first failure stops the wait for the others, so that nothing is still starting when the caller cleans up. */
async function startAll<Name extends ServiceName>(
  names: Name[],
  start: (name: Name, signal: AbortSignal) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  if (names.length === 0) return;
  await step(`Starting ${names.join(", ")}`, async (detail) => {
    const failed = new AbortController();
    const waiting = new Set(names);
    await Promise.all(
      names.map(async (name) => {
        await start(name, AbortSignal.any([signal, failed.signal])).catch((error: unknown) => failed.abort(error));
        waiting.delete(name);
        detail(`waiting for ${[...waiting].join(", ")}`);
      }),
    );
    failed.signal.throwIfAborted();
  });
}

async function startServer(home: string, config: Config, name: ServerName, signal: AbortSignal): Promise<void> {
  const folder = makeServerFolder(join(dataFolder(home, config.id), name));
  const command = await servers[name].prepare({ config, programs: programFolders(), folder }, signal);
  const launch: Launch = {
    ...command,
    ...serverUser,
    cwd: folder,
    env: { HOME: folder, ...UTF8_LOCALE, ...command.env },
  };
  await startService(home, name, launch, () => servers[name].probe(config), signal);
}

function startApp(home: string, config: Config, name: AppName, signal: AbortSignal): Promise<void> {
  const port = config.ports[name];
  // A service has no use for the credentials that administer the database or call the API.
  const env = {
    ...stackEnvironment(home, config),
    LACRE_ADMIN_DATABASE_URL: "",
    LACRE_API_KEY: "",
    LACRE_HOST: "127.0.0.1",
    // A new build is a new launch, so `up` restarts what still runs the old one.
    LACRE_BUILT_AT: statSync(new URL(import.meta.url)).mtime.toISOString(),
  };
  const args = [packageFile("bin/lacre.js"), "serve", name, "--port", String(port)];
  return startService(
    home,
    name,
    { command: process.execPath, args, cwd: home, env },
    () => probeHttp(port, "/readyz"),
    signal,
  );
}
