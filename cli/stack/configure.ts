import { randomBytes, randomInt } from "node:crypto";
import { createServer } from "node:net";
import { readSettings } from "../../adapters/settings.js";
import { note } from "../output.js";
import { settingsToRemember } from "./environment.js";
import { type Config, type PortName, readConfig, writeConfig } from "./home.js";
import { SERVICE_NAMES, type ServiceName } from "./names.js";
import { readLaunch } from "./run-files.js";

const OTHER_PORTS: Partial<Record<ServiceName, PortName>> = {
  kafka: "kafkaController",
  storage: "storageConsole",
  search: "searchTransport",
  mail: "mailbox",
};

const portsOf = (name: ServiceName): PortName[] => [name, OTHER_PORTS[name] ?? []].flat();

/**
 * Settles the home's ports, passwords and settings before `targets` start. An `up` of everything takes its settings
 * from the environment alone. One of some services keeps those given before, so that the rest go on agreeing with it.
 */
export async function configure(home: string, targets: ServiceName[], everything: boolean): Promise<Config> {
  const config = readConfig(home) ?? (await newConfig());
  config.given = { ...(everything ? {} : config.given), ...settingsToRemember(config) };
  const { LACRE_PORT } = readSettings(config.given);

  for (const name of targets.filter((target) => !readLaunch(home, target)).flatMap(portsOf)) {
    const port = config.ports[name];
    if ((name === "api" && LACRE_PORT) || (await isFree(port))) continue;
    config.ports[name] = await freePort(Object.values(config.ports));
    note(`Port ${port} is taken, so ${name} moves to ${config.ports[name]}.`);
  }
  config.ports.api = LACRE_PORT ?? config.ports.api;
  writeConfig(home, config);
  return config;
}

async function newConfig(): Promise<Config> {
  const ports: Record<string, number> = {};
  for (const name of SERVICE_NAMES.flatMap(portsOf)) ports[name] = await freePort(Object.values(ports));
  const secret = (): string => randomBytes(16).toString("hex");
  return {
    id: randomBytes(16).toString("hex"),
    ports,
    passwords: { postgresAdmin: secret(), postgres: secret(), storage: secret(), cache: secret() },
    given: {},
  };
}

/** Below the range that the system gives to outgoing connections, one of which could take a port during a restart. */
export async function freePort(taken: number[]): Promise<number> {
  for (;;) {
    const port = randomInt(20_000, 32_000);
    if (!taken.includes(port) && (await isFree(port))) return port;
  }
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}
