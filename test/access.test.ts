import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { canRead } from "../domain/access.js";
import { newPdf } from "./support/pdf.js";
import { findable } from "./support/search.js";
import { env, http, lacre, newTenant, queryAt, sql, userOf } from "./support/stack.js";

const ACCESS = [
  { level: "public" },
  { level: "organization" },
  { level: "unit" },
  { level: "secret", legalBasis: "personal" },
  { level: "classified", legalBasis: "safety", years: 5 },
];
const [, , UNIT, SECRET, CLASSIFIED] = ACCESS;
const AGENCY_OF = { desk: "finance", ledger: "finance", clinic: "health" };

const refused = (status, code) => ({ status, code });
const backlogOf = (slug) => sql("SELECT FROM search_backlog WHERE tenant_id = $1", [slug]);

async function whileIndexLags(work) {
  await lacre.ok(["group", "pause", "index", "--reason", "test"]);
  try {
    return await work();
  } finally {
    await lacre.ok(["group", "resume", "index"]);
  }
}

test("search and download agree with the access rule, whatever the roles, levels and grants, and however the index lags", async () => {
  const { slug, admin, clerk, nurse, citizen } = await newTenant("admin", "clerk", "nurse", "citizen");
  const readers = [];
  for (const userId of ["first", "second"]) {
    await admin.client.putUser(userId, { name: "Conta de Teste" });
    readers.push({ userId, ...(await userOf(slug, userId)) });
  }
  const owners = [
    [clerk, "desk"],
    [nurse, "clinic"],
    [citizen, null],
  ];
  const documents = await Promise.all(
    [...owners, ...owners].map(async ([owner, unitId], index) => {
      const id = await findable(owner, newPdf(1, "confidencial"), { class: "2", name: "Dossiê" });
      // Half are old enough for a classification to have run out.
      const capturedAt = new Date(index < 3 ? "2015-01-01" : Date.now());
      await sql("UPDATE documents SET captured_at = $2 WHERE id = $1", [id, capturedAt]);
      return {
        id,
        owner,
        capturedAt,
        position: unitId && { unitId, agencyId: AGENCY_OF[unitId] },
        version: 1,
        made: [],
      };
    }),
  );

  const units = fc.subarray(Object.keys(AGENCY_OF));
  const worlds = fc.record({
    roles: fc.tuple(units, units),
    terms: fc.tuple(
      ...documents.map(() =>
        fc.record({ access: fc.constantFrom(...ACCESS), users: fc.subarray(["first", "second"]), units }),
      ),
    ),
  });

  async function arrange({ roles, terms }) {
    for (const [index, { userId: user }] of readers.entries())
      for (const unit of Object.keys(AGENCY_OF))
        await admin.client.putRole(`${user}-${unit}`, {
          user,
          unit,
          title: "Cargo",
          active: roles[index].includes(unit),
        });
    await Promise.all(
      documents.map(async (document, index) => {
        const [{ id, owner, made }, { access, users, units }] = [document, terms[index]];
        for (const grant of made.splice(0)) await owner.client.revoke(id, grant.id);
        await owner.client.changeLevel(id, { ...UNIT, version: document.version++ });
        for (const to of [...users.map((user) => ({ user })), ...units.map((unit) => ({ unit }))])
          made.push(await owner.client.grant(id, to));
        await owner.client.changeLevel(id, { ...access, version: document.version++ });
      }),
    );
  }

  async function expectAgreement({ roles, terms }) {
    for (const [index, reader] of readers.entries()) {
      const positions = roles[index].map((unitId) => ({ unitId, agencyId: AGENCY_OF[unitId] }));
      const may = documents.map((document, at) => {
        const grants = document.made.map(({ user = null, unit = null }) => ({ userId: user, unitId: unit }));
        return canRead(
          { userId: reader.userId, positions },
          { ...document, access: terms[at].access, grants },
          "organization",
          new Date(),
        );
      });
      const among = (ids) => documents.map(({ id }) => ids.includes(id));
      const downloads = await Promise.all(documents.map(({ id }) => reader.get(`/v1/documents/${id}/file`)));
      expect(downloads.map(({ status }) => status === 302)).toEqual(may);

      const { items, total, facets } = await reader.client.search({ q: "confidencial" });
      const count = may.filter(Boolean).length;
      expect([among(items.map(({ id }) => id)), total, facets.class[0]?.count ?? 0]).toEqual([may, count, count]);
      expect(among(await reader.finds("dossiê -confidencial"))).toEqual(may.map((each) => !each));
    }
  }

  let lagging = 0;
  const holds = async (world) => {
    await whileIndexLags(async () => {
      await arrange(world);
      await expectAgreement(world);
      lagging += (await backlogOf(slug)).length;
    });
    await expect.poll(() => backlogOf(slug)).toEqual([]);
    await expectAgreement(world);
  };
  await fc.assert(fc.asyncProperty(worlds, holds), { numRuns: 10, endOnFailure: true });
  expect(lagging).toBeGreaterThan(10);
}, 400_000);

describe("in one tenant", () => {
  let slug, clerk, nurse, admin;
  beforeAll(async () => ({ slug, clerk, nurse, admin } = await newTenant("clerk", "nurse", "admin")));

  test("a hit on metadata shows nothing of content that may not be read, in its highlights or its rank", async () => {
    const terms = { class: "2", access: SECRET, name: "Sindicância" };
    const older = await findable(clerk, newPdf(1, "sindicância sigilosa"), {
      ...terms,
      attributes: { tipo: "sindicância" },
    });
    const newer = await findable(clerk, newPdf(), terms);
    expect(await clerk.finds("sindicância")).toEqual([older, newer]);
    const { items } = await nurse.client.search({ q: "sindicância" });
    const bare = { canRead: false, matched: ["metadata"], highlights: [{ field: "metadata" }] };
    expect(items).toMatchObject([
      { id: newer, ...bare },
      { id: older, ...bare },
    ]);
  });

  test("only its author grants or changes a level, by the class's rules, at the version last read", async () => {
    const { id } = await clerk.captured(await newPdf(), { class: "2", access: SECRET });
    await expect(nurse.client.grant(id, { user: "nurse" })).rejects.toMatchObject(refused(403, "forbidden"));
    await expect(nurse.client.changeLevel(id, { ...UNIT, version: 1 })).rejects.toMatchObject(
      refused(403, "forbidden"),
    );
    await expect(clerk.client.grant(id, { unit: "clinic" })).rejects.toMatchObject({
      errors: [{ code: "unit_not_allowed" }],
    });
    await expect(clerk.client.grant(id, { user: "retired" })).rejects.toMatchObject({
      errors: [{ code: "user_not_found" }],
    });
    await expect(clerk.client.changeLevel(id, { ...CLASSIFIED, years: 7, version: 1 })).rejects.toMatchObject({
      errors: [{ field: "years", code: "years_invalid" }],
    });

    const grant = await clerk.client.grant(id, { user: "nurse" });
    expect(await clerk.client.grant(id, { user: "nurse" })).toEqual(grant);
    await expect(nurse.client.revoke(id, grant.id)).rejects.toMatchObject(refused(403, "forbidden"));
    const [, own] = (await clerk.client.grants(id)).items;
    await expect(clerk.client.revoke(id, own.id)).rejects.toMatchObject(refused(409, "invalid_state"));

    const race = await Promise.allSettled(
      [UNIT, CLASSIFIED].map((access) => clerk.client.changeLevel(id, { ...access, version: 1 })),
    );
    expect(race.map(({ value, reason }) => value?.version ?? reason.code).toSorted()).toEqual([2, "version_conflict"]);
  });

  test("the audit trail has a document's whole story, refusals too, and nothing that was typed", async () => {
    const { id, register } = await clerk.captured(await newPdf(), { name: "Nome reservado" });
    await nurse.get(`/v1/documents/${register}/file`);
    await nurse.post(`/v1/documents/${register}/grants`, { user: "nurse" });
    const grant = await clerk.client.grant(id, { user: "nurse" });
    await nurse.client.download(id);
    await clerk.client.revoke(id, grant.id);
    await clerk.client.changeLevel(id, { level: "public", version: 1 });
    await http("GET", `/v1/public/${slug}/documents/${register}/file`);
    await clerk.client.annul(id, { reason: "Motivo reservado", version: 2 });

    const { items } = await admin.client.audit({ resource: register });
    expect(items.map(({ actor, action, outcome }) => `${actor} ${action} ${outcome}`).toReversed()).toEqual([
      "clerk document.capture allowed",
      "nurse document.read denied",
      "nurse document.grant denied",
      "clerk document.grant allowed",
      "nurse document.read allowed",
      "clerk document.revoke allowed",
      "clerk document.change-level allowed",
      "null document.read allowed",
      "clerk document.annul allowed",
    ]);
    expect(JSON.stringify(items)).not.toContain("reservado");
    const first = await admin.client.audit({ resource: id, limit: 5 });
    expect([...first.items, ...(await admin.client.audit({ resource: id, cursor: first.next })).items]).toEqual(items);
  });

  test("the audit trail has administrators' changes, refused files, and reads of itself", async () => {
    await admin.client.putUser("novo", { name: "Conta Nova", permissions: ["auditor"] });
    await expect(clerk.client.audit()).rejects.toMatchObject(refused(403, "forbidden"));
    await admin.client.audit();
    const { token } = await clerk.capture(Buffer.from("text"));
    const latest = async (action) => (await admin.client.audit({ action })).items;
    expect((await latest("audit.read")).slice(0, 2)).toMatchObject([
      { actor: "admin", outcome: "allowed" },
      { actor: "clerk", outcome: "denied" },
    ]);
    expect((await latest("document.capture"))[0]).toMatchObject({
      resource: token,
      outcome: "denied",
      details: { code: "not_a_pdf" },
    });
    expect(await latest("user.put")).toMatchObject([{ resource: "novo", details: { permissions: ["auditor"] } }]);
    expect(await latest("tenant.apply")).toMatchObject([{ actor: expect.stringMatching(/^cli:/), resource: slug }]);
    expect(await latest("key.create")).toHaveLength(3);
  });

  test("no service can change the audit trail, or backdate it, and nor can its owner", async () => {
    const changes = [
      "UPDATE lacre_audit.entries SET actor = 'x'",
      "DELETE FROM lacre_audit.entries",
      "TRUNCATE lacre_audit.entries",
    ];
    const backdated = `INSERT INTO lacre_audit.entries (tenant_id, at, action, resource, outcome) VALUES ('${slug}', '2001-01-01', 'x', 'x', 'allowed')`;
    for (const statement of [...changes, backdated])
      await expect(queryAt(env.LACRE_DATABASE_URL, `SET lacre.tenant = '${slug}'; ${statement}`)).rejects.toThrow(
        "permission denied",
      );
    for (const statement of changes) await expect(sql(statement)).rejects.toThrow("can only be added to");
  });
});
