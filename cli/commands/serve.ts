import { once } from "node:events";
import { createLog } from "../../adapters/log.js";
import type { Settings } from "../../adapters/settings.js";
import { Failure } from "../failure.js";
import { interruption } from "../interrupt.js";
import { API_ROLES, type Role, ROLES, WORKER_ROLES } from "../role-names.js";
import { Roles } from "../roles.js";
import { currentSettings } from "../settings.js";

export async function serve(names: string[], options: { port?: number }): Promise<void> {
  const roles = new Set(names.flatMap(rolesNamed));
  const settings = currentSettings();
  const servesApi = API_ROLES.some((role) => roles.has(role));
  const port = options.port ?? (servesApi ? apiPort(settings) : undefined);
  const log = createLog(settings.LACRE_LOG_LEVEL);

  const running = new Roles(settings, log);
  await running.start(roles, port);
  const interrupted = interruption();
  log.info({ roles: [...roles], port }, "Ready");
  await once(interrupted, "abort");
  log.info("Stopping");
  await running.stop();
  // A client that is still trying to reach a server that is down would keep the process alive.
  process.exit(0);
}

function rolesNamed(name: string): readonly Role[] {
  if (name === "api") return API_ROLES;
  if (name === "workers") return WORKER_ROLES;
  const role = ROLES.find((each) => each === name);
  if (!role) throw new Failure(`There is no role "${name}". Use api, workers, or one of: ${ROLES.join(", ")}.`);
  return [role];
}

const apiPort = ({ LACRE_PORT, LACRE_URL = "" }: Settings): number =>
  LACRE_PORT ?? (Number(URL.parse(LACRE_URL)?.port) || 8080);
