import { type JsonOption, report, table } from "../output.js";
import { stackEnvironment } from "../stack/environment.js";
import { currentHome, readConfig } from "../stack/home.js";
import { SERVICE_NAMES, type ServiceName } from "../stack/names.js";
import { runningPid } from "../stack/run-files.js";

interface Status {
  services: Record<string, { running: boolean; pid: number | null }>;
  env: Record<string, string>;
}

export function stackStatus(home: string): Status {
  const config = readConfig(home);
  const entry = (name: ServiceName): [string, Status["services"][string]] => {
    const pid = runningPid(home, name) ?? null;
    return [name, { running: pid !== null, pid }];
  };
  return {
    services: Object.fromEntries(SERVICE_NAMES.map(entry)),
    env: config ? stackEnvironment(home, config) : { LACRE_HOME: home },
  };
}

export function status(options: JsonOption): void {
  const home = currentHome();
  const current = stackStatus(home);
  const ports: Record<string, number> = readConfig(home)?.ports ?? {};
  const rows = Object.entries(current.services).map(([name, { running, pid }]) =>
    running ? [name, "running", String(pid), `127.0.0.1:${ports[name]}`] : [name, "stopped"],
  );
  report(options, current, `${table([["SERVICE", "STATE", "PID", "ADDRESS"], ...rows])}\n\nHome: ${home}`);
}
