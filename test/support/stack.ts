import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { LacreClient } from "lacre/client";
import pg from "pg";
import { afterAll, expect, inject, onTestFinished } from "vitest";
import { freePort } from "../../cli/stack/configure.js";
import { cliFor, temporaryFolder } from "./cli.js";

export const { home, env, tools, python, javaWithAvro } = inject("stack");
export const lacre = cliFor(home);

export const scratch = temporaryFolder();
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

export const unique = (prefix) => `${prefix}-${randomBytes(4).toString("hex")}`;
export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

export function scratchFile(contents, name = unique("file")) {
  const path = join(scratch, name);
  writeFileSync(path, contents);
  return path;
}

export function folderWith(files) {
  const folder = join(scratch, unique("folder"));
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
  return folder;
}

export async function queryAt(url, text, values = []) {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** As the superuser, who sees every tenant. */
export const sql = (text, values = []) => queryAt(env.LACRE_ADMIN_DATABASE_URL, text, values);

export const pidOf = async (service) => (await lacre.json(["status"])).services[service].pid;

export async function http(method, path, { key, body, headers } = {}) {
  const response = await fetch(env.LACRE_URL + path, {
    method,
    redirect: "manual",
    headers: {
      ...(key && { Authorization: `Bearer ${key}` }),
      ...(body && { "Content-Type": "application/json" }),
      ...headers,
    },
    body: typeof body === "string" ? body : body && JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = response.headers.get("Content-Type")?.includes("json");
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
}

export async function userOf(slug, id) {
  const key = (await lacre.ok(["key", "create", "--tenant", slug, "--user", id])).trim();
  const client = new LacreClient({ url: env.LACRE_URL, apiKey: key });
  const dispatch = async (file, fields = {}) =>
    client.capture({ name: "Memorando", uploadId: await client.upload(file), ...fields });
  const capture = async (file, fields = {}) => client.waitFor((await dispatch(file, fields)).token);
  return {
    slug,
    key,
    client,
    dispatch,
    capture,
    captured: async (file, fields = {}) => client.document((await capture(file, fields)).result.documentId),
    get: (path) => http("GET", path, { key }),
    /** The ids that a search finds. */
    finds: async (q, filters = {}) => (await client.search({ q, limit: 200, ...filters })).items.map(({ id }) => id),
    post: (path, body, headers = {}) => http("POST", path, { key, body, headers }),
  };
}

export const tenantText = (slug) => readFileSync("test/support/tenant.yaml", "utf8").replaceAll("SLUG", slug);

/** A tenant of its own for a test, with keys for the users named. */
export async function newTenant(...userIds) {
  const slug = unique("test");
  await lacre.ok(["tenant", "apply", scratchFile(tenantText(slug))]);
  const users = userIds.map(async (id) => [id, await userOf(slug, id)]);
  return { slug, ...Object.fromEntries(await Promise.all(users)) };
}

/** Posts a file with an upload's form, as a browser would. */
export function postForm({ url, fields }, bytes) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  form.append("file", new Blob([bytes]));
  return fetch(url, { method: "POST", body: form });
}

/** Runs some roles in a process of the test's own, with settings of its own. */
export async function serving(roles, settings = {}) {
  const port = await freePort([]);
  const { child, output, ended } = lacre.begin(["serve", ...roles, "--port", `${port}`], settings);
  const stop = async (signal) => void (child.kill(signal), await ended);
  onTestFinished(() => stop());
  await expect.poll(() => child.exitCode !== null || output.stderr.includes("Ready")).toBe(true);
  expect(output.stderr).toContain("Ready");
  return { url: `http://127.0.0.1:${port}`, output, stop };
}

/** Runs `work` while some services are stopped. */
export async function whileDown(services, work) {
  await lacre.ok(["down", ...services]);
  try {
    return await work();
  } finally {
    await lacre.ok(["up", "--detach", ...services]);
  }
}
