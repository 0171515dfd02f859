import { Failure } from "../failure.js";

export const SERVER_NAMES = ["postgres", "kafka", "registry", "storage", "search", "cache", "mail"] as const;
export const APP_NAMES = ["api", "workers"] as const;
export const SERVICE_NAMES = [...SERVER_NAMES, ...APP_NAMES] as const;

export type ServerName = (typeof SERVER_NAMES)[number];
export type AppName = (typeof APP_NAMES)[number];
export type ServiceName = ServerName | AppName;

/** What `lacre migrate`, and so the API and the workers, cannot start without. */
const NEEDED_BY_APPS: ServiceName[] = ["postgres", "kafka", "registry", "storage"];

export const isApp = (name: ServiceName): name is AppName => name === "api" || name === "workers";

/** No names means all. */
export function servicesNamed(names: string[]): ServiceName[] {
  const unknown = names.find((name) => !SERVICE_NAMES.some((known) => known === name));
  if (unknown) throw new Failure(`There is no service "${unknown}". Use any of: ${SERVICE_NAMES.join(", ")}.`);
  return SERVICE_NAMES.filter((name) => names.length === 0 || names.includes(name));
}

export const withNeeds = (names: ServiceName[]): ServiceName[] =>
  SERVICE_NAMES.filter((name) => names.includes(name) || (names.some(isApp) && NEEDED_BY_APPS.includes(name)));
