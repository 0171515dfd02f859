import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openDatabase, SERVICES } from "../adapters/database.js";
import { Prisma } from "../prisma/client/client.js";
import { newPdf } from "./support/pdf.js";
import { env, http, lacre, newTenant, queryAt, scratchFile, sha256, sql, tenantText, unique } from "./support/stack.js";

describe("tenants are kept apart", () => {
  let first, second, operation, file, tables;
  const externalId = unique("external");
  beforeAll(async () => {
    [first, second, file] = await Promise.all([newTenant("clerk"), newTenant("clerk"), newPdf()]);
    operation = await first.clerk.capture(file, { externalId, access: { level: "public" } });
    tables = await sql(`SELECT relname AS name, relrowsecurity AND relforcerowsecurity AS forced FROM pg_class
      WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'`);
  });

  test("a second tenant's key sees nothing of the first, even with the same user id", async () => {
    const { documentId, register } = operation.result;
    for (const path of [
      `operations/${operation.token}`,
      `documents/${documentId}`,
      `documents/${register}`,
      `documents/${documentId}/file`,
    ]) {
      expect(await second.clerk.get(`/v1/${path}`)).toMatchObject({ status: 404, body: { code: "not_found" } });
    }
    for (const list of [
      "operations",
      "documents",
      `documents?originalSha256=${sha256(file)}`,
      `documents?externalId=${externalId}`,
    ]) {
      expect((await second.clerk.get(`/v1/${list}`)).body.items).toEqual([]);
    }
    expect((await http("GET", `/v1/public/${second.slug}/documents/${register}`)).status).toBe(404);
    await expect(
      second.clerk.client.capture({ uploadId: await first.clerk.client.upload(file), name: "x" }),
    ).rejects.toMatchObject({
      errors: [{ code: "upload_not_found" }],
    });
    expect(await second.clerk.captured(file, { externalId })).toMatchObject({ duplicates: [] });
  });

  test("every table forces row-level security, and a query with no tenant set returns no rows", async () => {
    const { slug, admin } = await newTenant("admin");
    const webhook = await admin.client.createWebhook({
      url: env.LACRE_URL.replace("127.0.0.1", "localhost"),
      events: ["capture.failed"],
    });
    onTestFinished(() => admin.client.deleteWebhook(webhook.id));
    await admin.client.putPreferences({ email: {} });
    await admin.capture(Buffer.from("text"));
    await sql("INSERT INTO search_backlog VALUES ($1, gen_random_uuid(), 1)", [slug]);

    expect(tables.length).toBeGreaterThan(10);
    const others = ["active_roles", "lacre_audit.entries"].map((name) => ({ name, forced: true }));
    for (const { name, forced } of [...tables, ...others]) {
      const count = `SELECT count(*)::int FROM ${name}`;
      const facts = async () => ({ name, forced, hasRows: (await sql(count))[0].count > 0 });
      await expect.poll(facts).toEqual({ name, forced: true, hasRows: true });
      expect(await queryAt(env.LACRE_DATABASE_URL, count)).toEqual([{ count: 0 }]);
    }
  });

  test("a connection forgets its tenant with the transaction, and cannot write for another", async () => {
    const database = openDatabase(env.LACRE_DATABASE_URL, "admin");
    expect(await database.withTenant(first.slug, (tx) => tx.tenant.count())).toBe(1);
    expect(await database.prisma.tenant.count()).toBe(0);
    const data = { tenantId: second.slug, id: "intruder", name: "x", active: true, managed: true };
    await expect(database.withTenant(first.slug, (tx) => tx.agency.create({ data }))).rejects.toThrow(
      "row-level security",
    );
    await database.close();
  });

  test("the services' roles own nothing, bypass nothing, and cannot alter a document", async () => {
    const roles = ["lacre", ...SERVICES.map((service) => `lacre_${service}`)];
    const powers = await sql(
      `SELECT rolsuper OR rolbypassrls OR rolcreaterole OR EXISTS (SELECT FROM pg_class WHERE relowner = r.oid)
         OR has_table_privilege(r.oid, 'documents', 'UPDATE, DELETE, TRUNCATE') AS powerful
       FROM pg_roles r WHERE rolname = ANY ($1)`,
      [roles],
    );
    expect(powers).toEqual(roles.map(() => ({ powerful: false })));
    const reader = openDatabase(env.LACRE_DATABASE_URL, "query");
    await expect(reader.pool.query("UPDATE operations SET state = 'failed'")).rejects.toThrow("permission denied");
    await reader.close();
  });

  test("the Prisma schema has the tables and columns that the migrations make", async () => {
    const columns = await sql(
      `SELECT table_name, count(*)::int FROM information_schema.columns
      WHERE table_schema = 'public' AND table_name = ANY ($1) GROUP BY 1`,
      [tables.map(({ name }) => name)],
    );
    const fields = Object.keys(Prisma.ModelName).map((model) => Object.keys(Prisma[`${model}ScalarFieldEnum`]).length);
    expect(fields.toSorted()).toEqual(columns.map(({ count }) => count).toSorted());
  });
});

describe("tenant apply", () => {
  const apply = (text, ...flags) => lacre.json(["tenant", "apply", scratchFile(text), ...flags]);

  test("changes nothing in a dry run, or the second time", async () => {
    const slug = unique("test");
    const { changes } = await apply(tenantText(slug), "--dry-run");
    expect(await sql("SELECT FROM tenants WHERE id = $1", [slug])).toEqual([]);
    expect((await apply(tenantText(slug))).changes).toEqual(changes);
    expect((await apply(`\uFEFF${tenantText(slug).replaceAll("\n", "\r\n")}`)).changes).toEqual([]);
  });

  test("deactivates what the file leaves out, and leaves alone what came from elsewhere", async () => {
    const { slug, citizen } = await newTenant("citizen");
    await sql("INSERT INTO users VALUES ($1, 'visitor', 'Visitante', NULL, '{}', true, false)", [slug]);
    const { changes } = await apply(
      tenantText(slug).replace("id: citizen, name: Conta sem Cargo", "id: visitor, name: Outro"),
    );
    expect(changes).toEqual([
      { action: "skip", kind: "user", id: "visitor" },
      { action: "deactivate", kind: "user", id: "citizen" },
    ]);
    expect((await citizen.get("/v1/documents")).status).toBe(401);
    expect((await apply(tenantText(slug))).changes).toEqual([{ action: "update", kind: "user", id: "citizen" }]);
    expect((await citizen.get("/v1/documents")).status).toBe(200);
    expect(await sql("SELECT name, active FROM users WHERE tenant_id = $1 AND id = 'visitor'", [slug])).toEqual([
      { name: "Visitante", active: true },
    ]);
  });

  test("names a mistake with its line, and applies nothing", async () => {
    const slug = unique("test");
    const { status, stderr } = await lacre.run([
      "tenant",
      "apply",
      scratchFile(tenantText(slug).replace("unit: desk", "unit: dsk")),
    ]);
    expect(status).toBe(1);
    expect(stderr).toContain('line 21: users[0].roles[0].unit: The file defines no unit "dsk".');
    expect(await sql("SELECT FROM tenants WHERE id = $1", [slug])).toEqual([]);
  });
});

test("a key is stored only as a hash, and stops working when revoked", async () => {
  const { slug, clerk } = await newTenant("clerk");
  const stored = JSON.stringify(await sql("SELECT * FROM api_keys WHERE tenant_id = $1", [slug]));
  expect(stored).toContain(sha256(clerk.key));
  expect(stored).not.toContain(clerk.key.slice(-20));

  const [{ id }] = await lacre.json(["key", "list", "--tenant", slug]);
  expect((await clerk.get("/v1/documents")).status).toBe(200);
  await lacre.ok(["key", "revoke", id, "--tenant", slug]);
  expect((await clerk.get("/v1/documents")).status).toBe(401);
  expect(await lacre.run(["key", "create", "--tenant", slug, "--user", "retired"])).toMatchObject({
    status: 1,
    stdout: "",
  });
});

test("two migrations at once, by an owner who is no superuser, leave a database that works", async () => {
  const [name, password] = [unique("owner").replace("-", "_"), unique("password")];
  await sql(`CREATE ROLE ${name} LOGIN CREATEROLE PASSWORD '${password}'`);
  await sql(`GRANT ${SERVICES.map((service) => `lacre_${service}`).join()} TO ${name} WITH ADMIN OPTION`);
  await sql(`CREATE DATABASE ${name} OWNER ${name}`);
  const url = Object.assign(new URL(env.LACRE_DATABASE_URL), { username: name, password, pathname: name }).href;
  const settings = { LACRE_DATABASE_URL: url, LACRE_ADMIN_DATABASE_URL: url };

  const runs = await Promise.all([lacre.json(["migrate"], settings), lacre.json(["migrate"], settings)]);
  expect(runs.map(({ applied }) => applied.length > 0).toSorted()).toEqual([false, true]);
  await lacre.ok(["tenant", "apply", scratchFile(tenantText("alone"))], settings);
  const { key } = await lacre.json(["key", "create", "--tenant", "alone", "--user", "clerk"], settings);
  expect(await queryAt(url, "SELECT user_id FROM lacre.authenticate($1)", [sha256(key)])).toEqual([
    { user_id: "clerk" },
  ]);
  expect(await queryAt(url, "SELECT FROM api_keys")).toEqual([]);
});
