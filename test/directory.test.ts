import { LacreClient } from "lacre/client";
import { expect, test } from "vitest";
import { newPdf } from "./support/pdf.js";
import { env, http, lacre, newTenant, scratchFile, tenantText } from "./support/stack.js";

test("a user and a role made through the API work, outlast tenant apply, and stop counting when deactivated", async () => {
  const { slug, admin, clerk } = await newTenant("admin", "clerk");
  const put = (path, body) => http("PUT", `/v1/directory/${path}`, { key: admin.key, body });
  expect((await put("users/p1", { name: "Conta Nova", permissions: ["auditor"] })).status).toBe(201);
  expect(await put("users/p1", { name: "Conta Renomeada" })).toMatchObject({
    status: 200,
    body: { id: "p1", name: "Conta Renomeada", permissions: ["auditor"], active: true, managed: false },
  });
  await admin.client.putRole("r1", { user: "p1", unit: "desk", title: "Atendente" });
  await lacre.ok(["tenant", "apply", scratchFile(tenantText(slug))]);

  const apiKey = (await lacre.ok(["key", "create", "--tenant", slug, "--user", "p1"])).trim();
  const newcomer = new LacreClient({ url: env.LACRE_URL, apiKey });
  const { id } = await clerk.captured(await newPdf(), { access: { level: "unit" } });
  expect((await newcomer.document(id)).canRead).toBe(true);
  await admin.client.deactivateRole("r1");
  expect((await newcomer.document(id)).canRead).toBe(false);
  await admin.client.deactivateUser("p1");
  await expect(newcomer.document(id)).rejects.toMatchObject({ status: 401 });
  expect([(await admin.client.user("p1")).active, (await admin.client.role("r1")).active]).toEqual([false, false]);
});

test("the directory refuses non-admins, other tenants, the file's own rows and unknown references", async () => {
  const [{ admin, clerk }, other] = await Promise.all([newTenant("admin", "clerk"), newTenant("admin")]);
  await admin.client.putUser("p1", { name: "Conta Nova" });
  for (const method of ["GET", "PUT", "DELETE"]) {
    for (const path of ["users/p1", "roles/clerk-desk"]) {
      const body = method === "PUT" ? { name: "x" } : undefined;
      expect((await http(method, `/v1/directory/${path}`, { key: clerk.key, body })).status).toBe(403);
    }
  }
  await expect(other.admin.client.user("p1")).rejects.toMatchObject({ status: 404 });
  await expect(other.admin.client.deactivateUser("p1")).rejects.toMatchObject({ status: 404 });
  await expect(admin.client.putUser("clerk", { name: "x" })).rejects.toMatchObject({ code: "managed_by_file" });
  await expect(admin.client.deactivateRole("clerk-desk")).rejects.toMatchObject({ code: "managed_by_file" });
  await expect(admin.client.putUser("system", { name: "x" })).rejects.toMatchObject({ status: 422 });
  await expect(other.admin.client.putRole("r1", { user: "p1", unit: "none", title: "" })).rejects.toMatchObject({
    errors: [{ field: "title" }, { code: "user_not_found" }, { code: "unit_not_found" }],
  });
});
