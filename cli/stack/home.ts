import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { readJson, writeJson } from "./json-file.js";
import type { ServiceName } from "./names.js";

export type PortName = ServiceName | "kafkaController" | "searchTransport" | "storageConsole" | "mailbox";

/** What a home remembers. */
export interface Config {
  id: string;
  ports: Record<PortName, number>;
  passwords: Record<"postgresAdmin" | "postgres" | "storage" | "cache", string>;
  /** The `LACRE_*` settings that `lacre up` was given. */
  given: Record<string, string>;
  demoKey?: string;
  sample?: string;
}

export const isRoot = process.getuid?.() === 0;

/** Root's folders are outside /root, which the unprivileged user that runs the servers cannot enter. */
export const ROOT_HOME = "/var/lib/lacre";

export function currentHome(): string {
  const { LACRE_HOME, XDG_DATA_HOME } = process.env;
  return resolve(LACRE_HOME || (isRoot ? ROOT_HOME : join(XDG_DATA_HOME || join(homedir(), ".local/share"), "lacre")));
}

/** Where downloaded programs live, shared by every home. */
export function downloadsFolder(): string {
  const { LACRE_DOWNLOADS, XDG_CACHE_HOME } = process.env;
  return resolve(LACRE_DOWNLOADS || join(isRoot ? "/var/cache" : XDG_CACHE_HOME || join(homedir(), ".cache"), "lacre"));
}

export const readConfig = (home: string): Config | undefined => readJson<Config>(join(home, "stack.json"));

export const writeConfig = (home: string, config: Config): void => writeJson(join(home, "stack.json"), config);

export const logFile = (home: string, name: string): string => join(home, "logs", `${name}.log`);
