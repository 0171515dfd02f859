import { resolve } from "node:path";
import type { Config } from "./home.js";
import { tesseractPath } from "./install/folders.js";
import type { ServerName, ServiceName } from "./names.js";

/** The setting whose presence replaces each local server. */
const ADDRESS_OF: Record<ServerName, string> = {
  postgres: "LACRE_DATABASE_URL",
  kafka: "LACRE_KAFKA_BROKERS",
  registry: "LACRE_REGISTRY_URL",
  storage: "LACRE_S3_URL",
  search: "LACRE_SEARCH_URL",
  cache: "LACRE_CACHE_URL",
  mail: "LACRE_SMTP_URL",
};

/** These say where a command looks, not how the stack runs. */
const NOT_FOR_THE_STACK = ["LACRE_HOME", "LACRE_DOWNLOADS", "LACRE_URL", "LACRE_API_KEY"];

const FILE_SETTINGS = [
  "LACRE_SIGNING_P12",
  "LACRE_SIGNING_DIR",
  "LACRE_TRUST_ROOTS",
  "LACRE_KAFKA_CA",
  "LACRE_KAFKA_CERT",
  "LACRE_KAFKA_KEY",
];

export function givenSettings(): Record<string, string> {
  const given: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) if (name.startsWith("LACRE_") && value) given[name] = value;
  for (const name of FILE_SETTINGS) if (given[name]) given[name] = resolve(given[name]);
  return given;
}

function localAddresses({ ports, passwords }: Config): Record<string, string> {
  const api = `http://127.0.0.1:${ports.api}`;
  const database = `postgresql://lacre:${passwords.postgres}@127.0.0.1:${ports.postgres}/lacre`;
  return {
    LACRE_URL: api,
    LACRE_PUBLIC_URL: api,
    LACRE_DATABASE_URL: database,
    LACRE_READ_DATABASE_URL: database,
    LACRE_ADMIN_DATABASE_URL: `postgresql://postgres:${passwords.postgresAdmin}@127.0.0.1:${ports.postgres}/lacre`,
    LACRE_KAFKA_BROKERS: `127.0.0.1:${ports.kafka}`,
    LACRE_REGISTRY_URL: `http://127.0.0.1:${ports.registry}/apis/ccompat/v6`,
    LACRE_S3_URL: `http://lacre:${passwords.storage}@127.0.0.1:${ports.storage}`,
    LACRE_SEARCH_URL: `http://127.0.0.1:${ports.search}`,
    LACRE_CACHE_URL: `redis://:${passwords.cache}@127.0.0.1:${ports.cache}`,
    LACRE_SMTP_URL: `smtp://127.0.0.1:${ports.mail}`,
    LACRE_MAILBOX_URL: `http://127.0.0.1:${ports.mailbox}`,
    LACRE_OUTBOUND_ALLOW: "",
    LACRE_TESSERACT: tesseractPath(),
  };
}

/** The settings worth remembering. One copied from `lacre status` names the local server, and so replaces nothing. */
export function settingsToRemember(config: Config): Record<string, string> {
  const local = localAddresses(config);
  return Object.fromEntries(
    Object.entries(givenSettings()).filter(
      ([name, value]) => !NOT_FOR_THE_STACK.includes(name) && value !== local[name],
    ),
  );
}

export const isReplaced = ({ given }: Config, name: ServiceName): boolean =>
  name !== "api" && name !== "workers" && ADDRESS_OF[name] in given;

/** Every setting as this stack uses it. */
export function stackEnvironment(home: string, config: Config): Record<string, string> {
  const { given, demoKey = "" } = config;
  const database = given.LACRE_DATABASE_URL;
  return {
    LACRE_HOME: home,
    LACRE_API_KEY: demoKey,
    ...localAddresses(config),
    ...(database && { LACRE_READ_DATABASE_URL: database, LACRE_ADMIN_DATABASE_URL: database }),
    ...(given.LACRE_SMTP_URL && { LACRE_MAILBOX_URL: "" }),
    ...given,
  };
}
