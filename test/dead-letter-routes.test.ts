import { expect, test } from "vitest";
import { produce } from "./support/kafka.js";
import { lacre, newTenant, sql, whileDown } from "./support/stack.js";
import { newPdf } from "./support/pdf.js";

/** Values that the seal stage cannot decode, which are dead at once. */
async function deadIn({ slug, admin }, ids) {
  const records = ids.map((id) => ({ key: `${slug}/${id}`, value: "not Avro", headers: { "lacre-tenant": slug } }));
  await produce("capture.requested", records);
  const list = async () => (await admin.client.deadLetters()).items;
  await expect.poll(list).toHaveLength(ids.length);
  return list();
}

test("only an operator reaches dead letters, and only the tenant's own", async () => {
  const [ours, theirs] = await Promise.all([newTenant("admin", "clerk"), newTenant("admin")]);
  const [[letter], [foreign]] = [await deadIn(ours, ["a", "b", "c"]), await deadIn(theirs, ["a"])];
  const { admin, clerk } = ours;
  for (const path of ["", "/stats", `/${letter.id}`])
    expect((await clerk.get(`/v1/dead-letters${path}`)).status).toBe(403);
  for (const action of ["redrive", "discard"]) {
    const path = `/v1/dead-letters/${action}`;
    expect((await clerk.post(path, { all: true, reason: "x" })).status).toBe(403);
    expect((await admin.post(path, { ids: [letter.id, foreign.id], reason: "x" })).status).toBe(404);
    expect((await admin.post(path, { key: foreign.key, reason: "x" })).body).toEqual({ count: 0 });
    expect((await admin.post(path, { reason: "x" })).body.errors).toMatchObject([{ field: "ids", code: "required" }]);
    expect((await admin.post(path, { all: true, reason: "x", tenant: theirs.slug })).status).toBe(422);
    expect((await admin.post(`${path}?dryRun=true`, { all: true, reason: "x" })).body).toEqual({ count: 3 });
  }
  expect((await admin.get(`/v1/dead-letters/${foreign.id}`)).status).toBe(404);
  expect((await admin.get("/v1/dead-letters/stats")).body.items).toMatchObject([{ group: "seal", count: 3 }]);

  const first = (await admin.get("/v1/dead-letters?limit=2")).body;
  const second = (await admin.get(`/v1/dead-letters?limit=2&cursor=${first.next}`)).body;
  expect([new Set([...first.items, ...second.items].map(({ id }) => id)).size, second.next]).toEqual([3, null]);

  expect(await admin.client.discard({ all: true, reason: "Junk" })).toEqual({ count: 3 });
  expect((await theirs.admin.client.deadLetters()).items).toEqual([foreign]);
  const history = await lacre.json(["dlq", "history", "--tenant", ours.slug]);
  expect(history).toMatchObject(Array(3).fill({ action: "discard", actor: "admin", reason: "Junk" }));
  await expect.poll(() => sql("SELECT FROM lacre_streaming.parked WHERE tenant = $1", [ours.slug])).toEqual([]);
});

test("an operator corrects a capture's damaged event, and the capture completes", async () => {
  const { slug, admin, clerk } = await newTenant("admin", "clerk");
  const { token } = await whileDown(["workers"], async () => {
    const operation = await clerk.dispatch(await newPdf());
    await sql("UPDATE lacre_streaming.outbox SET value = 'damaged' WHERE key = $1", [`${slug}/${operation.token}`]);
    return operation;
  });
  await expect.poll(async () => (await admin.client.deadLetters()).items).toHaveLength(1);
  const [{ id }] = (await admin.client.deadLetters()).items;
  expect(await admin.client.deadLetter(id)).toMatchObject({ payload: null, payloadBase64: btoa("damaged") });

  await expect(admin.client.redrive({ ids: [id], payload: { token: 7 } })).rejects.toMatchObject({
    errors: [{ field: "payload", detail: expect.stringContaining("token must be") }],
  });
  expect(await admin.client.redrive({ ids: [id], payload: { token }, reason: "Rebuilt" })).toEqual({ count: 1 });
  expect((await clerk.client.waitFor(token)).state).toBe("completed");
  expect((await admin.client.audit({ action: "dead-letter.redrive" })).items).toMatchObject([
    { actor: "admin", resource: id, details: { group: "seal", corrected: true } },
  ]);
});
