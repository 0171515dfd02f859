import { beforeAll, expect, test } from "vitest";
import { newPdf } from "./support/pdf.js";
import { env, http, lacre, newTenant, scratchFile, sha256, sql, tenantText } from "./support/stack.js";

const USERS = ["clerk", "neighbour", "accountant", "nurse", "citizen", "admin"];
const SECRET = { class: "2", access: { level: "secret", legalBasis: "personal" } };
const CLASSIFIED = { class: "2", access: { level: "classified", legalBasis: "safety", years: 5 } };

let world;
beforeAll(async () => (world = await newTenant(...USERS)));

/** Who gets the file. On the way, it checks that everyone gets the metadata, and only those the rest. */
async function readersOf({ id, register }) {
  const readers = [];
  for (const user of USERS) {
    const { status, body } = await world[user].get(`/v1/documents/${id}`);
    expect([status, body.register]).toEqual([200, register]);
    expect([body.originalSha256 !== null, body.attributes !== null]).toEqual([body.canRead, body.canRead]);
    for (const copy of ["sealed", "original", "print"]) {
      expect((await world[user].get(`/v1/documents/${id}/file?copy=${copy}`)).status).toBe(body.canRead ? 302 : 403);
    }
    if (body.canRead) readers.push(user);
  }
  const { status } = await http("GET", `/v1/public/${world.slug}/documents/${register}/file`);
  return status === 302 ? [...readers, "anyone"] : readers;
}

test.each([
  ["public", "clerk", { access: { level: "public" } }, [...USERS, "anyone"]],
  ["organization", "clerk", {}, ["clerk", "neighbour", "accountant"]],
  ["unit", "clerk", { access: { level: "unit" } }, ["clerk", "neighbour"]],
  ["secret", "clerk", SECRET, ["clerk"]],
  ["classified", "clerk", CLASSIFIED, ["clerk"]],
  ["organization", "citizen", {}, ["citizen"]],
])(
  "content at level %s, captured by the %s, is open to those whom the level admits",
  async (_, capturer, fields, readers) => {
    expect(await readersOf(await world[capturer].captured(await newPdf(), fields))).toEqual(readers);
  },
);

test("a classification that has run out leaves the tenant's default level", async () => {
  const document = await world.clerk.captured(await newPdf(), CLASSIFIED);
  await sql("UPDATE documents SET captured_at = now() - interval '5 years 1 day' WHERE id = $1", [document.id]);
  expect(await readersOf(document)).toEqual(["clerk", "neighbour", "accountant"]);
});

test("a role that ends takes its access with it at once, and the capturer keeps theirs", async () => {
  const { slug, clerk, neighbour } = await newTenant("clerk", "neighbour");
  const { id } = await clerk.captured(await newPdf());
  const canRead = async (user) => (await user.client.document(id)).canRead;
  expect(await canRead(neighbour)).toBe(true);
  await lacre.ok([
    "tenant",
    "apply",
    scratchFile(tenantText(slug).replace("name: Balcão }", "name: Balcão, active: false }")),
  ]);
  expect([await canRead(neighbour), await canRead(clerk)]).toEqual([false, true]);
});

test("neither a look-up by hash nor the list of duplicates betrays a document that the reader may not read", async () => {
  const { clerk, neighbour } = world;
  const file = await newPdf();
  const hidden = [await clerk.captured(file, SECRET), await clerk.captured(file, SECRET)];
  expect(await neighbour.client.documents({ originalSha256: sha256(file), limit: 1 })).toEqual({
    items: [],
    next: null,
  });

  const open = await clerk.captured(file);
  expect(open.duplicates).toEqual(hidden.map(({ id }) => id));
  const found = await neighbour.client.documents({ originalSha256: sha256(file).toUpperCase(), limit: 1 });
  expect(found).toMatchObject({ items: [{ id: open.id, duplicates: [] }], next: null });
});

test("an operation is its requester's alone", async () => {
  const { token } = await world.clerk.capture(await newPdf());
  expect((await world.neighbour.get(`/v1/operations/${token}`)).status).toBe(404);
  expect((await world.admin.client.operations()).items).toEqual([]);
});

test("lists page by cursor, and neither skip nor repeat rows that share a time", async () => {
  const { slug, clerk } = await newTenant("clerk");
  const operations = await Promise.all(Array.from({ length: 7 }, async () => clerk.capture(await newPdf())));
  await sql("UPDATE documents SET captured_at = '2026-03-31T12:00Z' WHERE tenant_id = $1", [slug]);
  await sql("UPDATE operations SET created_at = '2026-03-31T12:00Z' WHERE tenant_id = $1", [slug]);
  async function all(list, filter) {
    const items = [];
    for (let cursor; cursor !== null;) {
      const page = await clerk.client[list]({ ...filter, limit: 3, cursor });
      items.push(...page.items.map((item) => item.id ?? item.token));
      cursor = page.next;
    }
    return items.toSorted();
  }
  expect(await all("documents", { capturer: "clerk" })).toEqual(
    operations.map(({ result }) => result.documentId).toSorted(),
  );
  expect(await all("operations", { state: "completed" })).toEqual(operations.map(({ token }) => token).toSorted());
  expect(await all("documents", { capturedAfter: "2026-03-31T09:00:00-03:00" })).toEqual([]);
  expect(await all("documents", { capturedAfter: "2026-03-31" })).toHaveLength(7);
  expect((await clerk.get("/v1/documents?cursor=nonsense")).status).toBe(422);
});

test("the QR code's page confirms a register to anyone, without the document's name, and keeps text as text", async () => {
  const { slug, clerk } = await newTenant("clerk");
  await lacre.ok(["tenant", "apply", scratchFile(tenantText(slug).replace("Câmara de Teste", "<script>Câmara"))]);
  const { register, sha256: hash, capturedAt } = await clerk.captured(await newPdf(), { name: "Sindicância" });

  const page = await http("GET", `/check/${slug}/${register.toLowerCase()}?utm_source=camera`);
  expect(page.status).toBe(200);
  for (const shown of [register, hash, "&lt;script&gt;Câmara"]) expect(page.body).toContain(shown);
  expect(page.body).not.toMatch(/Sindicância|<a /);
  expect((await http("GET", `/check/${slug}/2026-000000`)).status).toBe(404);
  expect((await http("GET", `/v1/public/${slug}/documents/${register}`)).body).toEqual({
    register,
    sha256: hash,
    printSha256: hash,
    capturedAt,
    status: "active",
  });
});

test("a stored file cannot be fetched without its signed URL", async () => {
  const { id } = await world.clerk.captured(await newPdf());
  const url = new URL((await world.clerk.get(`/v1/documents/${id}/file`)).headers.get("Location"));
  expect(url.port).toBe(new URL(env.LACRE_S3_URL).port);
  expect([(await fetch(url)).status, (await fetch(url.origin + url.pathname)).status]).toEqual([200, 403]);
});
