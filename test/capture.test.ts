import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import { validate } from "@readme/openapi-parser";
import { beforeAll, describe, expect, test } from "vitest";
import { readTopic } from "./support/kafka.js";
import { encryptedPdf, newPdf, signaturesOf, textOf } from "./support/pdf.js";
import { env, home, http, newTenant, postForm, sha256, sql, unique, whileDown } from "./support/stack.js";

let world, clerk;
beforeAll(async () => {
  world = await newTenant("clerk", "neighbour", "twofold", "trainee", "citizen");
  ({ clerk } = world);
});

const requestFor = async (user, fields = {}, file = undefined) => ({
  uploadId: await user.client.upload(file ?? (await newPdf())),
  name: "Memorando",
  ...fields,
});
const operationsOf = (name) => sql("SELECT token FROM operations WHERE input ->> 'name' = $1", [name]);
const codesOf = ({ body }) => body.errors.map(({ field, code }) => `${field} ${code}`).toSorted();

describe("a capture", () => {
  test("answers with a token, and ends as a sealed, signed and stored document", async () => {
    const original = await newPdf(2);
    const request = await requestFor(
      clerk,
      {
        name: "Prontuário de São João",
        class: "2",
        signers: [{ user: "clerk" }],
        access: { level: "classified", legalBasis: "safety", years: 15 },
        externalId: unique("external"),
        producedAt: "2019-12-31T23:30:00-03:00",
        attributes: { processo: "2026/0042" },
      },
      original,
    );
    const accepted = await clerk.post("/v1/captures", request);
    expect(accepted).toMatchObject({ status: 202, body: { type: "capture", state: "queued" } });

    const { body: operation } = await clerk.get(`${accepted.headers.get("Location")}?wait=30`);
    expect(operation.history.map(({ state }) => state)).toEqual(["created", "queued", "processing", "completed"]);
    const { documentId, register } = operation.result;
    expect(register).toMatch(/^\d{4}-[0-9BCDFGHJKLMNPQRSTVWXZ]{6}$/);

    const copy = await clerk.client.download(documentId);
    const document = await clerk.client.document(register.toLowerCase());
    expect(document).toMatchObject({
      id: documentId,
      name: request.name,
      class: "2",
      pages: 3,
      bytes: copy.length,
      sha256: sha256(copy),
      originalSha256: sha256(original),
      capturer: { user: "clerk", role: "clerk-desk" },
      signers: [{ user: "clerk", role: "clerk-desk", answer: "sign" }],
      access: request.access,
      legalValue: "original",
      status: "active",
      externalId: request.externalId,
      producedAt: "2019-12-31",
      attributes: request.attributes,
      canRead: true,
    });
    expect(sha256(await clerk.client.download(documentId, "original"))).toBe(sha256(original));
    expect(sha256(await clerk.client.download(documentId, "print"))).toBe(sha256(copy));
    expect(signaturesOf(copy)).toMatchObject([{ valid: true, whole: true }]);

    const inManaus = new Date(document.capturedAt)
      .toLocaleString("pt-BR", { timeZone: "America/Manaus" })
      .replace(",", "");
    expect(textOf(copy, 1)).toContain(`${register} · Original · ${inManaus} (UTC-04:00) · página 1/3`);
    const sheet = textOf(copy, 3);
    for (const fact of [
      request.name,
      "2 – Prontuário",
      "Assinado por Conta do Balcão",
      "Atendente · Balcão · Secretaria de Finanças",
      "Classificado por 15 anos",
      "Segurança pública",
      "certificado de desenvolvimento",
      sha256(original),
      `${env.LACRE_PUBLIC_URL}/check/${world.slug}/${register}`,
    ]) {
      expect(sheet).toContain(fact);
    }
  });

  test("is announced on Kafka in Avro, and neither the event nor the logs say its name", async () => {
    const name = unique("confidencial");
    const { token, result } = await clerk.capture(await newPdf(), { name });
    const [record] = await readTopic(
      "document.captured",
      (each) => each.key.toString() === `${world.slug}/${result.documentId}`,
    );
    expect(await new SchemaRegistry({ host: env.LACRE_REGISTRY_URL }).decode(record.value)).toMatchObject({
      ...result,
      token,
    });
    expect(record.headers["lacre-tenant"].toString()).toBe(world.slug);
    const logs = ["api", "workers"].map((service) => readFileSync(join(home, "logs", `${service}.log`), "utf8")).join();
    expect(logs).toContain(token);
    for (const secret of [name, clerk.key]) expect(logs + record.value.toString()).not.toContain(secret);
  });

  test("that nobody signs is a simple copy, and names no signer", async () => {
    const document = await clerk.captured(await newPdf());
    expect(document).toMatchObject({
      class: "1.10",
      access: { level: "organization" },
      signers: [],
      legalValue: "simple-copy",
    });
    expect(textOf(await clerk.client.download(document.id), 2)).not.toContain("Assinado por");
  });

  test("of a scan is authenticated by a servant's signature, and not by a citizen's", async () => {
    const scan = async (id) =>
      (await world[id].captured(await newPdf(), { kind: "scan", signers: [{ user: id }] })).legalValue;
    expect([await scan("clerk"), await scan("citizen")]).toEqual(["authenticated-copy", "simple-copy"]);
  });

  test("of a sealed copy is refused, naming its register", async () => {
    const document = await clerk.captured(await newPdf());
    const again = await clerk.post(
      "/v1/captures",
      await requestFor(clerk, {}, await clerk.client.download(document.id)),
    );
    expect(again).toMatchObject({
      status: 422,
      body: { code: "already_captured", detail: expect.stringContaining(document.register) },
    });
  });

  test("goes to the bulk topic once twenty are unfinished, and still completes", async () => {
    const { slug, clerk: importer } = await newTenant("clerk");
    const request = await requestFor(importer);
    const tokens = [];
    await whileDown(["workers"], async () => {
      for (let count = 0; count < 23; count++) tokens.push((await importer.client.capture(request)).token);
      const topics =
        "SELECT topic, count(*)::int FROM lacre_streaming.outbox WHERE position($1::bytea IN key) = 1 GROUP BY 1 ORDER BY 1";
      expect(await sql(topics, [slug])).toEqual([
        { topic: "capture.requested", count: 20 },
        { topic: "capture.requested-bulk", count: 3 },
      ]);
    });
    for (const token of tokens) expect((await importer.client.waitFor(token)).state).toBe("completed");
  });
});

describe("a bad file", () => {
  test.each([
    ["not_a_pdf", async () => Buffer.from("PK\u0003\u0004 a spreadsheet")],
    ["pdf_needs_password", () => encryptedPdf({ userPassword: "senha", ownerPassword: "dono" })],
    ["pdf_damaged", async () => (await newPdf()).subarray(0, 400)],
  ])("fails with %s, unretried, as its dry run foretold", async (code, make) => {
    const request = await requestFor(clerk, {}, await make());
    expect(await clerk.post("/v1/captures?dryRun=true", request)).toMatchObject({ status: 422, body: { code } });

    const operation = await clerk.client.waitFor((await clerk.client.capture(request)).token);
    expect(operation).toMatchObject({
      state: "failed",
      error: { code, detail: expect.stringMatching(/^The .+\. .+\.$/) },
    });
    expect(
      await sql("SELECT FROM lacre_streaming.parked WHERE key = $1", [`${world.slug}/${operation.token}`]),
    ).toEqual([]);
  });

  test("that replaced a good one after dispatch fails with upload_changed", async () => {
    const original = await newPdf();
    const swapped = Buffer.from(original).fill("%", 9, 10 + 4);
    const { body: upload } = await clerk.post("/v1/uploads", { size: original.length });
    await postForm(upload, original);
    const { token } = await whileDown(["workers"], async () => {
      const operation = await clerk.client.capture({ uploadId: upload.id, name: "Trocado" });
      expect((await postForm(upload, swapped)).ok).toBe(true);
      expect(await clerk.client.operation(operation.token, { wait: 0.2 })).toEqual(operation);
      return operation;
    });
    expect(await clerk.client.waitFor(token)).toMatchObject({ state: "failed", error: { code: "upload_changed" } });
  });
});

describe("an upload", () => {
  test("takes exactly the size that was asked for", async () => {
    const { status, body: upload } = await clerk.post("/v1/uploads", { size: 10 });
    expect(status).toBe(201);
    const statuses = [];
    for (const size of [9, 11, 10]) statuses.push((await postForm(upload, Buffer.alloc(size))).status);
    expect(statuses).toEqual([400, 400, 204]);
  });

  test("may have up to 250 MB", async () => {
    expect((await clerk.post("/v1/uploads", { size: 250 * 2 ** 20 })).status).toBe(201);
    expect(await clerk.post("/v1/uploads", { size: 250 * 2 ** 20 + 1 })).toMatchObject({
      status: 413,
      body: { code: "file_too_large" },
    });
  });

  test("is found only once sent, and only by whoever asked for it", async () => {
    const { body: unsent } = await clerk.post("/v1/uploads", { size: 10 });
    for (const uploadId of [unsent.id, (await requestFor(world.neighbour)).uploadId, "../other"]) {
      expect(codesOf(await clerk.post("/v1/captures", { uploadId, name: "x" }))).toEqual(["uploadId upload_not_found"]);
    }
  });
});

describe("a request", () => {
  test.each([
    ["twofold", {}, "role role_required"],
    ["trainee", {}, "role role_not_allowed"],
    ["clerk", { role: "clerk-former" }, "role role_not_allowed"],
    ["clerk", { role: "neighbour-desk", signers: [] }, "role role_not_allowed"],
    ["clerk", { class: "9" }, "class class_not_found"],
    ["clerk", { class: "3" }, "class class_not_available"],
    ["citizen", { class: "3" }, "class class_not_available"],
    ["clerk", { class: "4" }, "class class_not_available"],
    ["clerk", { class: "2", access: { level: "secret" } }, "access.legalBasis legal_basis_required"],
    ["clerk", { access: { level: "secret", legalBasis: "personal" } }, "access.legalBasis legal_basis_not_allowed"],
    [
      "clerk",
      { class: "2", access: { level: "secret", legalBasis: "safety" } },
      "access.legalBasis legal_basis_not_allowed",
    ],
    [
      "clerk",
      { class: "2", access: { level: "classified", legalBasis: "safety", years: 10 } },
      "access.years years_invalid",
    ],
    ["clerk", { signers: [{ user: "retired" }] }, "signers[0] signer_not_active"],
    ["clerk", { signers: [{ user: "clerk" }, { role: "clerk-former" }] }, "signers[1] signer_not_active"],
    ["clerk", { scan: { place: "Manaus" } }, "scan scan_not_allowed"],
    ["clerk", { replaces: "2026-000000" }, "replaces document_not_readable"],
    ["clerk", { acess: { level: "secret" } }, "acess unknown_field"],
    ["clerk", { name: "a\0b" }, "name invalid"],
    ["clerk", { attributes: { a: "\ud800" } }, "attributes.a invalid"],
    ["clerk", { producedAt: "31/03/2026" }, "producedAt invalid"],
  ])("by %s with %j is refused: %s", async (user, fields, expected) => {
    const answer = await world[user].post("/v1/captures", await requestFor(world[user], fields));
    expect(answer).toMatchObject({ status: 422, body: { code: "validation_failed" } });
    expect(answer.headers.get("Content-Type")).toBe("application/problem+json");
    expect(codesOf(answer)).toEqual([expected]);
  });

  test("is told of every invalid field at once, malformed or against the rules", async () => {
    const body = {
      uploadId: "none",
      kind: "fax",
      class: "9",
      role: 7,
      access: { level: "secret" },
      signers: [{ user: "x" }],
    };
    expect(codesOf(await clerk.post("/v1/captures", body))).toEqual([
      "access.legalBasis legal_basis_required",
      "class class_not_found",
      "kind invalid",
      "name required",
      "role invalid",
      "signers[0] signer_not_active",
      "uploadId upload_not_found",
    ]);
  });

  test("may write null for what it leaves out, and choose among its roles", async () => {
    const fields = { role: "twofold-clinic", class: "3", access: null, signers: null, externalId: null };
    expect(await world.twofold.captured(await newPdf(), fields)).toMatchObject({
      capturer: { role: "twofold-clinic" },
    });
  });

  test.each([
    [400, "malformed_json", "{", {}],
    [413, "body_too_large", JSON.stringify({ name: "x".repeat(300_000) }), {}],
    [415, "unsupported_media_type", "size=1", { "Content-Type": "application/x-www-form-urlencoded" }],
    [422, "validation_failed", `${"[".repeat(100_000)}${"]".repeat(100_000)}`, {}],
    [401, "unauthenticated", "{}", { Authorization: "Bearer lacre_0_0" }],
  ])("that cannot be read gets %i %s", async (status, code, body, headers) => {
    expect(await clerk.post("/v1/captures", body, headers)).toMatchObject({ status, body: { status, code } });
  });

  test("to a route or with a method that does not exist gets a problem too", async () => {
    expect(await http("GET", "/v1/nothing")).toMatchObject({ status: 404, body: { code: "not_found" } });
    expect(await http("DELETE", "/v1/captures")).toMatchObject({ status: 405, body: { code: "method_not_allowed" } });
    for (const path of ["/v1/documents/%00", "/v1/operations/%E0%A4%A", "/v1/public/%00/documents/x"]) {
      expect((await clerk.get(path)).status).toBe(404);
    }
  });

  test("in a dry run stores nothing, and ignores its Idempotency-Key", async () => {
    const request = await requestFor(clerk, { name: unique("ensaio") }, await newPdf(4));
    const headers = { "Idempotency-Key": unique("key") };
    const rehearsal = await clerk.post("/v1/captures?dryRun=true", request, headers);
    expect(rehearsal).toMatchObject({ status: 200, body: { class: "1.10", role: "clerk-desk", originalPages: 4 } });
    expect((await clerk.post("/v1/captures?dryrun=true", request)).status).toBe(422);
    expect(await operationsOf(request.name)).toEqual([]);
    expect((await clerk.post("/v1/captures", request, headers)).status).toBe(202);
  });
});

describe("an Idempotency-Key", () => {
  test("gives ten concurrent repeats one operation and one answer", async () => {
    const request = await requestFor(clerk, { name: unique("repetido") });
    const headers = { "Idempotency-Key": unique("key") };
    const answers = await Promise.all(Array.from({ length: 10 }, () => clerk.post("/v1/captures", request, headers)));
    const [{ token }] = await operationsOf(request.name);
    await clerk.client.waitFor(token);
    answers.push(await clerk.post("/v1/captures", { name: request.name, uploadId: request.uploadId }, headers));

    expect(await operationsOf(request.name)).toHaveLength(1);
    for (const { status, body, headers: got } of answers) {
      expect([status, body, got.get("Location")]).toEqual([202, answers[0].body, `/v1/operations/${token}`]);
    }
  });

  test("refuses another body, and belongs to one user, one path and one day", async () => {
    const headers = { "Idempotency-Key": unique("key") };
    const first = await clerk.post("/v1/uploads", { size: 1 }, headers);
    expect((await clerk.post("/v1/uploads", { size: 1 }, headers)).body).toEqual(first.body);
    expect(await clerk.post("/v1/uploads", { size: 2 }, headers)).toMatchObject({
      status: 422,
      body: { code: "idempotency_key_reused" },
    });
    expect((await world.neighbour.post("/v1/uploads", { size: 2 }, headers)).status).toBe(201);
    expect((await clerk.post("/v1/captures", await requestFor(clerk), headers)).status).toBe(202);

    await sql(
      "UPDATE idempotency_keys SET created_at = now() - interval '25 hours' WHERE key = $1",
      Object.values(headers),
    );
    expect((await clerk.post("/v1/uploads", { size: 2 }, headers)).status).toBe(201);
  });

  test("is not used up by a refusal", async () => {
    const [request, headers] = [await requestFor(clerk), { "Idempotency-Key": unique("key") }];
    expect((await clerk.post("/v1/captures", { ...request, class: "9" }, headers)).status).toBe(422);
    expect((await clerk.post("/v1/captures", request, headers)).status).toBe(202);
  });
});

describe("an externalId", () => {
  test("gives the same bytes the first operation, even at the same moment, and other bytes 409", async () => {
    const [file, externalId] = [await newPdf(), unique("external")];
    const requests = await Promise.all(Array.from({ length: 6 }, () => requestFor(clerk, { externalId }, file)));
    const operations = await Promise.all(requests.map((request) => clerk.client.capture(request)));
    expect(new Set(operations.map(({ token }) => token)).size).toBe(1);
    await clerk.client.waitFor(operations[0].token);

    const taken = { status: 409, code: "external_id_taken" };
    await expect(clerk.dispatch(await newPdf(), { externalId })).rejects.toMatchObject(taken);
    await expect(world.neighbour.dispatch(file, { externalId })).rejects.toMatchObject(taken);
    expect((await clerk.client.documents({ externalId })).items).toHaveLength(1);
  });

  test("is given back by a capture that failed", async () => {
    const externalId = unique("external");
    expect((await clerk.capture(Buffer.from("wrong file"), { externalId })).state).toBe("failed");
    expect((await clerk.capture(await newPdf(), { externalId })).state).toBe("completed");
  });
});

test("the OpenAPI document is valid 3.1, and it and its page need no credential", async () => {
  const { body: document } = await http("GET", "/openapi.json");
  expect(document.openapi).toBe("3.1.0");
  expect(document.components.schemas.CaptureRequest.required).toEqual(["uploadId", "name"]);
  expect(await validate(document)).toMatchObject({ valid: true });
  for (const path of ["/docs", "/docs/swagger-ui-bundle.js", "/healthz", "/readyz"])
    expect((await http("GET", path)).status).toBe(200);
});
