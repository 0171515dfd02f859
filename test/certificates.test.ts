// Workers with signing settings of their own, in place of the stack's.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { newPdf, signaturesOf, textOf } from "./support/pdf.js";
import { authority, certificate, edited, judged, signedBy, timestampServer } from "./support/signatures.js";
import { lacre, newTenant, scratch, serving, sql, unique } from "./support/stack.js";

const root = authority("Raiz de Teste");
const shared = certificate("Governo do Estado", { issuer: root });

beforeAll(() => lacre.ok(["down", "workers"]));
afterAll(() => lacre.ok(["up", "--detach", "workers"]));

const startWorkers = (settings) => serving(["relay", "seal"], settings);

const sealedCopy = async (user) => user.client.download((await user.captured(await newPdf())).id);

test("a tenant's own certificate seals its documents, the shared one the rest, and each one's days are a metric", async () => {
  const [own, other] = await Promise.all([newTenant("clerk"), newTenant("clerk")]);
  const folder = join(scratch, unique("certificates"));
  mkdirSync(folder);
  const { p12 } = certificate("Câmara", { issuer: root, password: "sénha", more: ["-days", "100"] });
  copyFileSync(p12, join(folder, `${own.slug}.PFX`));
  writeFileSync(join(folder, `${own.slug}.password`), "\uFEFFsénha\r\n");
  const { url } = await startWorkers({ LACRE_SIGNING_DIR: folder, LACRE_SIGNING_P12: shared.p12 });

  expect(signaturesOf(await sealedCopy(own.clerk))).toMatchObject([{ signer: "Câmara", valid: true }]);
  expect(signaturesOf(await sealedCopy(other.clerk))).toMatchObject([{ signer: "Governo do Estado", valid: true }]);
  const metrics = await (await fetch(`${url}/metrics`)).text();
  expect(metrics).toContain(`lacre_certificate_expiry_days{tenant="${own.slug}"} 99.9`);
  expect(metrics).toContain('lacre_certificate_expiry_days{tenant=""} 29.9');
});

test("a certificate that is expired or wrong stops start-up with the reason", async () => {
  const expired = certificate("Antigo", { more: ["-not_before", "20200101000000Z", "-not_after", "20210101000000Z"] });
  for (const [settings, reason] of [
    [{ LACRE_SIGNING_P12: expired.p12 }, /expired on Jan +1 .*2021/],
    [{ LACRE_SIGNING_P12: shared.p12, LACRE_SIGNING_P12_PASSWORD: "outra" }, "password is wrong"],
    [{ LACRE_SIGNING_POLICY: "icp-brasil" }, "development certificate"],
    [{ LACRE_TRUST_ROOTS: shared.keyFile }, "is not a certificate"],
  ]) {
    const { status, stderr } = await lacre.run(["serve", "workers"], settings);
    expect([status, stderr]).toEqual([2, expect.stringMatching(reason)]);
  }
});

test("a timestamp server that is down delays captures, and loses none", async () => {
  const { slug, clerk } = await newTenant("clerk");
  const server = Object.assign(await timestampServer(root), { fault: "down" });
  await startWorkers({ LACRE_SIGNING_P12: shared.p12, LACRE_TIMESTAMP_URL: server.url });
  const operations = await Promise.all([1, 2, 3].map(async () => clerk.dispatch(await newPdf())));
  const group = async () => (await lacre.json(["group", "list"])).find((each) => each.group === "seal");
  await expect.poll(async () => JSON.stringify(await group())).toContain("timestamp server");
  expect(await sql("SELECT FROM documents WHERE tenant_id = $1", [slug])).toEqual([]);
  expect(await sql("SELECT FROM lacre_streaming.parked WHERE key LIKE $1", [`${slug}/%`])).toEqual([]);

  server.fault = undefined;
  for (const { token } of operations) {
    const { result } = await clerk.client.waitFor(token);
    expect(judged(await clerk.client.download(result.documentId), root)).toMatchObject([{ timestamped: true }]);
  }
});

test("a signature that came in the file makes an original only if it is intact and trusted", async () => {
  const { clerk } = await newTenant("clerk");
  await startWorkers({ LACRE_TRUST_ROOTS: root.pem });
  const genuine = signedBy(await newPdf(), certificate("Diretoria", { issuer: root }));
  const altered = Buffer.from(genuine.toString("latin1").replace("%PDF-1.7", "%PDF-1.6"), "latin1");
  const selfMade = signedBy(await newPdf(), certificate("Diretoria"));
  const outcomeOf = async (file) => {
    const { id, legalValue, embeddedSignatures } = await clerk.captured(file);
    return { legalValue, ...embeddedSignatures[0], page: textOf(await clerk.client.download(id, "print")) };
  };

  expect(await outcomeOf(genuine)).toMatchObject({
    legalValue: "original",
    signer: "Diretoria",
    issuer: "Raiz de Teste",
    page: expect.stringMatching(/Assinado por Diretoria[^]*de emissor reconhecido/),
  });
  expect(await outcomeOf(selfMade)).toMatchObject({
    legalValue: "simple-copy",
    intact: true,
    trusted: false,
    page: expect.stringContaining("a identidade não foi comprovada"),
  });
  for (const broken of [altered, edited(genuine, "drawing")]) {
    const { page, ...facts } = await outcomeOf(broken);
    expect(facts).toMatchObject({ legalValue: "simple-copy", intact: false });
    expect(page).toContain("Assinatura sem valor");
    expect(page).not.toContain("Assinado por");
  }
});
