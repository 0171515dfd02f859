import pLimit from "p-limit";
import { beforeAll, describe, expect, test } from "vitest";
import { newPdf, textOf } from "./support/pdf.js";
import { http, newTenant, postForm, sha256, sql } from "./support/stack.js";

let slug, clerk, neighbour, accountant, nurse, citizen, admin;
beforeAll(async () => {
  const users = ["clerk", "neighbour", "accountant", "nurse", "citizen", "admin"];
  ({ slug, clerk, neighbour, accountant, nurse, citizen, admin } = await newTenant(...users));
});

const SIGN = { answer: "sign" };
const REFUSE = { answer: "refuse", reason: "Valor errado" };
const signers = (...ids) => ids.map((user) => ({ user }));
const asking = async (...ids) => (await clerk.capture(await newPdf(), { signers: signers(...ids) })).token;
const answer = (user, token, body = SIGN) => user.post(`/v1/operations/${token}/signatures`, body);
const waitingFor = async (user) => (await user.client.signatureRequests()).items.map(({ token }) => token);
const documentOf = async (token) => clerk.client.document((await clerk.client.waitFor(token)).result.documentId);
const refused = (status, code) => ({ status, body: { code } });

describe("a capture with other signers", () => {
  test("waits for every answer, and shows each on the metadata page", async () => {
    const original = await newPdf();
    const { token, state } = await clerk.capture(original, {
      class: "2",
      access: { level: "secret", legalBasis: "personal" },
      signers: [{ user: "clerk" }, { role: "accountant-ledger" }, { user: "nurse" }],
    });
    expect(state).toBe("awaiting_signatures");
    expect(await waitingFor(accountant)).toContain(token);
    expect(await waitingFor(clerk)).not.toContain(token);
    expect(original.equals(await accountant.client.operationFile(token))).toBe(true);

    expect((await answer(accountant, token)).body.state).toBe("awaiting_signatures");
    expect(await waitingFor(accountant)).not.toContain(token);
    await nurse.client.answer(token, REFUSE);
    const { history } = await clerk.client.waitFor(token);
    expect(history.map((each) => each.state).join()).toBe("created,queued,awaiting_signatures,processing,completed");

    const document = await documentOf(token);
    expect(document).toMatchObject({
      legalValue: "original",
      signers: [
        { user: "clerk", role: "clerk-desk", answer: "sign" },
        { user: "accountant", role: "accountant-ledger", answer: "sign" },
        { user: "nurse", role: "nurse-clinic", answer: "refuse" },
      ],
    });
    const page = textOf(await accountant.client.download(document.id));
    expect(page).toMatch(new RegExp(`Assinado por Conta da Contabilidade\\n.*\\n.*\\nSHA-256 ${sha256(original)}`));
    expect(page).toContain("Recusou-se a assinar Conta da Clínica");
    expect(page).not.toContain(REFUSE.reason);
    expect((await nurse.get(`/v1/documents/${document.id}/file`)).status).toBe(403);
    expect((await nurse.get(`/v1/operations/${token}/file`)).status).toBe(404);
  });

  test("is sealed once when the last two answer at the same moment", async () => {
    await pLimit(4).map(Array.from({ length: 20 }), async () => {
      const token = await asking("neighbour", "accountant");
      const answers = await Promise.all([neighbour, accountant].map((user) => answer(user, token)));
      expect(answers.map(({ body }) => body.state).toSorted()).toEqual(["awaiting_signatures", "processing"]);
      expect((await documentOf(token)).signers).toMatchObject([SIGN, SIGN]);
    });
  });

  test("is either cancelled or sealed, when the two race", async () => {
    await pLimit(4).map(Array.from({ length: 12 }), async () => {
      const token = await asking("neighbour");
      const [signed, cancelled] = await Promise.all([
        answer(neighbour, token),
        clerk.post(`/v1/operations/${token}/cancel`),
      ]);
      expect([signed.status, cancelled.status].toSorted()).toEqual([200, 409]);
      expect((await clerk.client.waitFor(token)).state).toBe(signed.status === 200 ? "completed" : "cancelled");
    });
  });

  test("fails if all refuse", async () => {
    const token = await asking("neighbour", "nurse");
    for (const user of [neighbour, nurse]) await user.client.answer(token, REFUSE);
    expect(await clerk.client.waitFor(token)).toMatchObject({
      state: "failed",
      error: { code: "all_signers_refused" },
      signers: [REFUSE, REFUSE],
    });
  });

  test("takes one answer from each who was asked, and a cancellation from its capturer alone", async () => {
    const token = await asking("neighbour", "nurse");
    const cancel = (user) => user.post(`/v1/operations/${token}/cancel`);
    expect(await answer(accountant, token)).toMatchObject(refused(404, "not_found"));
    expect((await accountant.get(`/v1/operations/${token}/file`)).status).toBe(404);
    expect(await answer(clerk, token)).toMatchObject(refused(403, "forbidden"));
    expect(await cancel(nurse)).toMatchObject(refused(403, "forbidden"));
    await answer(neighbour, token);
    expect(await answer(neighbour, token, REFUSE)).toMatchObject(refused(409, "invalid_state"));

    expect((await cancel(clerk)).body.state).toBe("cancelled");
    expect(await answer(nurse, token)).toMatchObject(refused(409, "invalid_state"));
    expect(await cancel(clerk)).toMatchObject(refused(409, "invalid_state"));
    expect(await waitingFor(nurse)).not.toContain(token);
  });

  test("seals the file that was read, though its upload is overwritten meanwhile", async () => {
    const original = await newPdf();
    const swapped = Buffer.from(original).fill("%", 9, 14);
    const { body: upload } = await clerk.post("/v1/uploads", { size: original.length });
    await postForm(upload, original);
    const { token } = await clerk.client.capture({ uploadId: upload.id, name: "Contrato", signers: signers("nurse") });
    await clerk.client.waitFor(token);
    expect((await postForm(upload, swapped)).ok).toBe(true);

    expect((await answer(nurse, token, { ...SIGN, sha256: sha256(swapped) })).body.errors).toMatchObject([
      { code: "file_mismatch" },
    ]);
    expect(original.equals(await nurse.client.operationFile(token))).toBe(true);
    await nurse.client.answer(token, { ...SIGN, sha256: sha256(original) });
    expect(original.equals(await clerk.client.download((await documentOf(token)).id, "original"))).toBe(true);
  });

  test("asks nobody to sign a file that cannot be sealed", async () => {
    expect(await clerk.capture(Buffer.from("text"), { signers: signers("nurse") })).toMatchObject({
      state: "failed",
      error: { code: "not_a_pdf" },
    });
  });

  test("names all of 200 signers", async () => {
    const ids = Array.from({ length: 200 }, (_, index) => `signer-${index}`);
    await pLimit(4).map(ids, (id) => admin.client.putUser(id, { name: `Conta ${id} fim` }));
    const token = await asking(...ids, "nurse");
    // Two hundred keys would take minutes to make, so all but the last answer are written in.
    await sql(
      `UPDATE operations SET signers = (
         SELECT jsonb_agg(CASE WHEN each->>'user' = 'nurse' THEN each
           ELSE each || jsonb_build_object('answer', 'sign', 'at', now(), 'sha256', original_sha256) END)
         FROM jsonb_array_elements(signers) each) WHERE token = $1`,
      [token],
    );
    await nurse.client.answer(token, SIGN);
    const document = await documentOf(token);
    const text = textOf(await clerk.client.download(document.id));
    expect(text.match(/Conta signer-\d+ fim/g)).toHaveLength(200);
    expect(text).toContain(`página ${document.pages}/${document.pages}`);
  });
});

describe("a scan", () => {
  const scan = {
    subject: "Posse",
    author: "Cartório",
    scannedAt: "2026-03-31",
    scannedBy: "Arquivo Geral",
    place: "Manaus",
    documentType: "Certidão",
  };

  test("is an authenticated copy only if a public servant attests it", async () => {
    const valueOf = async (user, ...ids) =>
      (await user.captured(await newPdf(), { kind: "scan", signers: signers(...ids) })).legalValue;
    expect(await valueOf(clerk, "clerk")).toBe("authenticated-copy");
    expect(await valueOf(clerk)).toBe("simple-copy");
    expect(await valueOf(citizen, "citizen")).toBe("simple-copy");
  });

  test("keeps and prints the decree's fields", async () => {
    const document = await clerk.captured(await newPdf(), { kind: "scan", scan });
    expect(document.scan).toEqual(scan);
    const page = textOf(await clerk.client.download(document.id), 2);
    for (const shown of Object.values({ ...scan, scannedAt: "31/03/2026" })) expect(page).toContain(shown);
  });
});

describe("a document", () => {
  const publicly = async ({ register }) => (await http("GET", `/v1/public/${slug}/documents/${register}`)).body;

  test("that is replaced keeps its file, and points to its new version", async () => {
    const first = await clerk.captured(await newPdf());
    const second = await clerk.captured(await newPdf(), { replaces: first.register.toLowerCase() });
    expect(second).toMatchObject({ replaces: first.id, status: "active" });
    expect(await clerk.client.document(first.id)).toEqual({
      ...first,
      status: "replaced",
      replacedBy: second.id,
      version: 2,
      text: expect.anything(),
    });
    expect(sha256(await clerk.client.download(first.id))).toBe(first.sha256);
    expect(textOf(await clerk.client.download(second.id), 2)).toContain(`Substitui ${first.register}`);
    expect((await publicly(first)).status).toBe("replaced");

    await expect(clerk.dispatch(await newPdf(), { replaces: first.id })).rejects.toMatchObject({
      code: "invalid_state",
    });
    await expect(neighbour.dispatch(await newPdf(), { replaces: second.id })).rejects.toMatchObject({
      code: "forbidden",
    });
  });

  test("gets one new version of two that are under way", async () => {
    const { id } = await clerk.captured(await newPdf());
    const next = async () => (await clerk.capture(await newPdf(), { replaces: id, signers: signers("nurse") })).token;
    const tokens = [await next(), await next()];
    await Promise.all(tokens.map((token) => nurse.client.answer(token, SIGN)));
    const ended = await Promise.all(tokens.map((token) => clerk.client.waitFor(token)));
    expect(ended.map(({ state, error }) => error?.code ?? state).toSorted()).toEqual(["completed", "invalid_state"]);
    expect((await clerk.client.document(id)).replacedBy).toBe(ended.find(({ result }) => result).result.documentId);
  });

  test("is annulled by its author, once, and the public check says so but not why", async () => {
    const document = await clerk.captured(await newPdf());
    const annul = (user, version) => user.post(`/v1/documents/${document.id}/annul`, { reason: "Engano", version });
    expect(await annul(neighbour, 1)).toMatchObject(refused(403, "forbidden"));
    expect(await annul(clerk, 7)).toMatchObject(refused(409, "version_conflict"));
    expect((await annul(clerk, 1)).body).toMatchObject({
      status: "annulled",
      version: 2,
      annulment: { reason: "Engano" },
    });
    expect(await annul(clerk, 2)).toMatchObject(refused(409, "invalid_state"));

    expect((await publicly(document)).status).toBe("annulled");
    const { body: page } = await http("GET", `/check/${slug}/${document.register}`);
    expect(page).toContain("Este documento foi anulado.");
    expect(page).not.toContain("Engano");
    expect(sha256(await clerk.client.download(document.id))).toBe(document.sha256);
  });
});
