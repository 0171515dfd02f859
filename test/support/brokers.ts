import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { freePort } from "../../cli/stack/configure.js";
import { programFolders } from "../../cli/stack/install/folders.js";
import { prepareBroker } from "../../cli/stack/servers/kafka.js";
import { makeServerFolder, serverUser } from "../../cli/stack/unprivileged.js";
import { temporaryFolder } from "./cli.js";

/** A Kafka cluster for one test, on loopback. `configure` gives each broker's own properties. */
export async function startBrokers(count, configure) {
  const [root, clusterId] = [temporaryFolder(), randomBytes(16).toString("base64url")];
  const ports = [];
  while (ports.length < 3 * count) ports.push(await freePort(ports));
  const nodes = Array.from({ length: count }, (_, id) => {
    const [port, controller, spare] = ports.slice(3 * id).map((each) => `127.0.0.1:${each}`);
    return { id, address: port, controller, spare, folder: makeServerFolder(join(root, String(id))) };
  });
  const stops = [];
  onTestFinished(async () => {
    await Promise.all(stops.map((stop) => stop()));
    rmSync(root, { recursive: true });
  });

  return Promise.all(
    nodes.map(async (node) => {
      const { command, args } = await prepareBroker(programFolders(), node.folder, clusterId, {
        "node.id": node.id,
        listeners: `PLAINTEXT://${node.address},CONTROLLER://${node.controller}`,
        "controller.quorum.voters": nodes.map(({ id, controller }) => `${id}@${controller}`).join(),
        ...configure(node),
      });
      const log = openSync(join(root, `${node.id}.log`), "a");
      const child = spawn(command, args, { cwd: node.folder, stdio: ["ignore", log, log], ...serverUser });
      const ended = once(child, "exit");
      const kill = () => (child.kill("SIGKILL"), ended);
      stops.push(kill);
      return { ...node, kill };
    }),
  );
}
