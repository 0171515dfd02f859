import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { LacreClient } from "lacre/client";
import { expect, onTestFinished, test } from "vitest";
import { isAlive } from "../cli/stack/processes.js";
import { readRun } from "../cli/stack/run-files.js";
import { cliFor, removeHome, temporaryFolder } from "./support/cli.js";
import { newPdf, signaturesOf } from "./support/pdf.js";
import { env, home as sharedHome, lacre as shared, queryAt, sha256 } from "./support/stack.js";

function newHome(name = "") {
  const folder = temporaryFolder();
  const home = join(folder, name);
  onTestFinished(async () => {
    await removeHome(home);
    await removeHome(folder);
  });
  return { folder, home, lacre: cliFor(home) };
}

const running = ({ services }) => Object.keys(services).filter((name) => services[name].running);
const processesOf = (home, status) => ["supervisor", ...running(status)].map((name) => readRun(home, name));

test("a second home runs beside the first, keeps its data when everything is killed, and leaves nothing after Ctrl-C", async () => {
  const { folder, home, lacre } = newHome("área de trabalho");
  // As in a private temporary folder, or under /root.
  chmodSync(folder, 0o700);
  const first = await lacre.ok(["up", "--detach"]);
  const sample = readFileSync(/Sealed sample +(.+)/.exec(first)[1]);
  expect(signaturesOf(sample)).toMatchObject([{ valid: true, whole: true }]);
  const before = await lacre.json(["status"]);
  expect(first).toContain(before.env.LACRE_API_KEY);
  expect(running(before)).toHaveLength(9);

  await lacre.ok(["down", "workers"]);
  const client = new LacreClient({ url: before.env.LACRE_URL, apiKey: before.env.LACRE_API_KEY });
  const { token } = await client.capture({ uploadId: await client.upload(await newPdf()), name: "Antes da queda" });
  const killed = processesOf(home, await lacre.json(["status"]));
  for (const { pid } of killed) process.kill(pid, "SIGKILL");
  await expect.poll(() => killed.filter(isAlive)).toEqual([]);
  expect(running(await lacre.json(["status"]))).toEqual([]);

  // Meanwhile, another program has taken one of its ports.
  const squatter = createServer().listen(Number(before.env.LACRE_KAFKA_BROKERS.split(":")[1]), "127.0.0.1");
  onTestFinished(() => void squatter.close());
  await once(squatter, "listening");
  const { child, output, ended } = lacre.begin(["up"], {}, { detached: true });
  await expect.poll(() => output.stdout || child.exitCode, { timeout: 180_000 }).toContain("Lacre is running");
  expect((await client.waitFor(token)).state).toBe("completed");
  const { items } = await client.documents();
  expect(items).toHaveLength(2);
  expect(sha256(await client.download(items[1].id))).toBe(sha256(sample));

  const processes = processesOf(home, await lacre.json(["status"]));
  process.kill(-child.pid, "SIGINT");
  expect((await ended).status).toBe(0);
  expect([processes.length, processes.filter(isAlive)]).toEqual([10, []]);
}, 400_000);

test("what dies is restarted, by a new supervisor too, and what is stopped stays stopped", async () => {
  const { home, lacre } = newHome();
  const { services } = await lacre.json(["up", "--detach", "cache", "mail"]);
  await lacre.ok(["down", "mail"]);
  const supervisor = readRun(home, "supervisor");
  process.kill(supervisor.pid, "SIGKILL");
  await expect.poll(() => isAlive(supervisor)).toBe(false);
  expect((await lacre.json(["up", "--detach", "cache"])).services.cache).toEqual(services.cache);

  process.kill(services.cache.pid, "SIGKILL");
  const pid = async () => (await lacre.json(["status"])).services.cache.pid ?? services.cache.pid;
  await expect.poll(pid).not.toBe(services.cache.pid);
  expect(running(await lacre.json(["status"]))).toEqual(["cache"]);
});

test("a server that will not start is reported with the end of its log, and what started with it is stopped", async () => {
  const { home, lacre } = newHome();
  const status = await lacre.json(["up", "--detach", "postgres"]);
  expect(await queryAt(status.env.LACRE_DATABASE_URL, "SELECT current_user")).toEqual([{ current_user: "lacre" }]);
  await lacre.ok(["down"]);
  writeFileSync(join(home, "data/postgres/cluster/postgresql.auto.conf"), "no_such_setting = 1\n");

  const { status: exit, stderr } = await lacre.run(["up", "--detach", "postgres", "cache"]);
  expect(exit).toBe(2);
  expect(stderr).toMatch(/postgres exits as it starts[^]*unrecognized configuration parameter "no_such_setting"/);
  expect(running(await lacre.json(["status"]))).toEqual([]);
});

test("an address that is set replaces that one server", async () => {
  const { home, lacre } = newHome();
  const status = await lacre.json(["up", "--detach", "cache", "mail"], { LACRE_CACHE_URL: env.LACRE_CACHE_URL });
  expect([running(status), status.env.LACRE_CACHE_URL]).toEqual([["mail"], env.LACRE_CACHE_URL]);
  expect(existsSync(join(home, "data/cache"))).toBe(false);
});

test("the stack's own settings, given back to it, change nothing", async () => {
  const before = await shared.json(["status"]);
  expect(await shared.json(["up", "--detach"], before.env)).toEqual(before);
  expect(statSync(join(sharedHome, "stack.json")).mode & 0o077).toBe(0);
});

test.runIf(process.platform === "linux")("every port of the stack listens on loopback only", () => {
  const ports = Object.values(JSON.parse(readFileSync(join(sharedHome, "stack.json"), "utf8")).ports);
  const listeners = ["/proc/net/tcp", "/proc/net/tcp6"]
    .filter((path) => existsSync(path))
    .flatMap((path) => [...readFileSync(path, "utf8").matchAll(/: (\w+):(\w+) \S+ 0A /g)])
    .filter(([, , port]) => ports.includes(parseInt(port, 16)));
  expect(listeners.length).toBeGreaterThan(10);
  expect(
    listeners.map(([, address]) => address).filter((address) => !/0100007F$|^0{24}01000000$/.test(address)),
  ).toEqual([]);
});
