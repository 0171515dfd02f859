import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { LacreClient } from "lacre/client";
import pLimit from "p-limit";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { produce, readTopic } from "./support/kafka.js";
import { newPdf } from "./support/pdf.js";
import { env, lacre, newTenant, scratchFile, serving, sql, tenantText, unique, whileDown } from "./support/stack.js";

const mailbox = async (path) => (await fetch(`${env.LACRE_MAILBOX_URL}/api/v1/${path}`)).json();
const mailTo = async (user, slug) => (await mailbox(`search?limit=500&query=to:${user}@${slug}.example.org`)).messages;
const bellOf = async ({ client }) => (await client.notifications({ limit: 200 })).items;
const typesOf = async (user) => (await bellOf(user)).map(({ type }) => type);
const groupIsIdle = (name) =>
  expect
    .poll(async () => (await lacre.json(["group", "list"])).find(({ group }) => group === name))
    .toMatchObject({ lag: 0, parked: 0 });

describe("people", () => {
  test("who are asked to sign get a bell and an e-mail, in which a name is only text", async () => {
    const { slug, clerk, nurse, accountant } = await newTenant("clerk", "nurse", "accountant");
    await accountant.client.putPreferences({ email: { "signature.requested": false } });
    const name = "Ação <b>42</b> Bcc: x@example.org";
    const { token } = await clerk.capture(await newPdf(), {
      name,
      signers: ["clerk", "accountant", "nurse"].map((user) => ({ user })),
    });
    await expect.poll(() => mailTo("nurse", slug)).toMatchObject([{ Subject: `Assinatura solicitada: ${name}` }]);
    expect(await mailbox(`message/${(await mailTo("nurse", slug))[0].ID}`)).toMatchObject({
      From: { Name: "Câmara de Teste" },
      Bcc: [],
      HTML: "",
      Text: expect.stringContaining(`Conta do Balcão pede a sua assinatura no documento “${name}”`),
    });
    await groupIsIdle("mail");
    expect([await mailTo("accountant", slug), await bellOf(clerk)]).toEqual([[], []]);

    const [notice] = await bellOf(accountant);
    expect(notice).toMatchObject({ type: "signature.requested", token, read: false });
    await expect(nurse.client.markRead(notice.id)).rejects.toMatchObject({ status: 404 });
    await accountant.client.markRead(notice.id);
    expect((await accountant.client.notifications({ read: false })).items).toEqual([]);
  });

  test("are told of a capture that failed or was slow, in the tenant's language, and of no other", async () => {
    const { slug, clerk, nurse } = await newTenant("clerk", "nurse");
    await lacre.ok(["tenant", "apply", scratchFile(`locale: en\n${tenantText(slug)}`)]);
    await clerk.capture(await newPdf());
    await clerk.capture(Buffer.from("text"), { name: "Broken" });
    const { token } = await clerk.capture(await newPdf(), { name: "Slow", signers: [{ user: "nurse" }] });
    await sql("UPDATE operations SET created_at = created_at - interval '31 s' WHERE token = $1", [token]);
    await nurse.client.answer(token, { answer: "sign" });
    const { result } = await clerk.client.waitFor(token);

    const subjects = async () => (await mailTo("clerk", slug)).map(({ Subject }) => Subject).toSorted();
    await expect.poll(subjects).toEqual(["Capture failed: Broken", "Document captured: Slow"]);
    await groupIsIdle("notify");
    expect((await typesOf(clerk)).toSorted()).toEqual(["capture.failed", "document.captured"]);
    expect(await bellOf(clerk)).toContainEqual(expect.objectContaining({ token, documentId: result.documentId }));
  });

  test("are told once, though the events are delivered again", async () => {
    const { slug, clerk } = await newTenant("clerk");
    const isOurs = ({ key }) => key.toString().startsWith(slug);
    await clerk.capture(Buffer.from("text"));
    await expect.poll(() => mailTo("clerk", slug)).toHaveLength(1);
    await groupIsIdle("mail");
    for (const topic of ["operation.changed", "mail.requested"]) {
      const [{ key, value, headers }] = await readTopic(topic, isOurs, 1);
      await produce(
        topic,
        [headers, { ...headers, "lacre-event-id": unique("another") }].map((each) => ({ key, value, headers: each })),
      );
    }
    for (const group of ["notify", "mail"]) await groupIsIdle(group);
    expect([await typesOf(clerk), (await mailTo("clerk", slug)).length]).toEqual([["capture.failed"], 1]);
  });
});

test("with search and then mail stopped, 100 captures complete, and are all indexed and notified afterwards", async () => {
  const { slug, clerk, nurse } = await newTenant("clerk", "nurse");
  const outageMs = Number(process.env.LACRE_TEST_OUTAGE_SECONDS ?? 0) * 1000;
  async function capture(server, group) {
    await whileDown([server], async () => {
      const end = Date.now() + outageMs;
      await pLimit(4).map(Array.from({ length: 50 }), async () => {
        const { token } = await clerk.capture(await newPdf(1, "interrupção"), { signers: [{ user: "nurse" }] });
        await expect.poll(async () => (await bellOf(nurse)).some((notice) => notice.token === token)).toBe(true);
        await nurse.client.answer(token, { answer: "sign" });
        expect((await clerk.client.waitFor(token)).state).toBe("completed");
      });
      await expect
        .poll(async () => (await lacre.json(["group", "list"])).find((each) => each.group === group).paused)
        .toBeTruthy();
      await expect.poll(() => Date.now(), { timeout: outageMs + 1_000 }).toBeGreaterThan(end);
    });
  }
  await capture("search", "index");
  await capture("mail", "mail");

  await expect.poll(async () => (await clerk.client.search({ q: "interrupções" })).total).toBe(100);
  await expect
    .poll(async () => new Set((await mailTo("nurse", slug)).map(({ MessageID }) => MessageID)).size)
    .toBe(100);
  expect(await sql("SELECT FROM lacre_streaming.parked WHERE tenant = $1 AND state = 'dead'", [slug])).toEqual([]);
}, 900_000);

describe("a webhook", () => {
  const ALLOW = { LACRE_OUTBOUND_ALLOW: "127.0.0.1/32" };
  beforeAll(() => lacre.ok(["down", "workers"]));
  afterAll(() => lacre.ok(["up", "--detach", "workers"]));

  /** `answer` gets the response and the count of calls so far. */
  async function endpoint(answer = (response) => response.end()) {
    const calls = [];
    const server = createServer(async (request, response) => {
      calls.push({ path: request.url, headers: request.headers, body: await text(request) });
      answer(response, calls.length);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const close = () => void server.close().closeAllConnections();
    onTestFinished(close);
    return { calls, close, url: `http://127.0.0.1:${server.address().port}/hook` };
  }

  async function world(settings) {
    const tenant = await newTenant("clerk", "admin");
    const { url } = await serving(["api", "relay", "seal", "notify", "webhooks"], settings);
    return { ...tenant, hooks: new LacreClient({ url, apiKey: tenant.admin.key }) };
  }

  test("is signed, retried, logged and replayed, and follows no redirect", async () => {
    const { clerk, hooks } = await world(ALLOW);
    const { url, calls } = await endpoint((response, count) =>
      response.writeHead(count === 1 ? 307 : 204, { Location: "/moved" }).end(),
    );
    const { id, secret } = await hooks.createWebhook({ url, events: ["operation.finished"] });
    const { token, result } = await clerk.capture(await newPdf(), { externalId: "k1" });

    const log = async () => (await hooks.deliveries(id)).items;
    await expect.poll(log).toMatchObject([{ state: "delivered", attempts: [{ status: 307 }, { status: 204 }] }]);
    const [delivery] = await log();
    await hooks.replay(id, delivery.id);
    await expect.poll(() => calls).toHaveLength(3);
    for (const { path, headers, body } of calls) {
      expect([path, headers["webhook-id"]]).toEqual(["/hook", delivery.id]);
      expect(new Webhook(secret).verify(body, headers)).toEqual({
        type: "operation.finished",
        timestamp: expect.stringMatching(/^\d{4}-/),
        data: { token, state: "completed", externalId: "k1", result, error: null },
      });
    }
    expect(JSON.stringify(await hooks.webhooks())).not.toContain(secret);
    await hooks.deleteWebhook(id);
    await expect(hooks.deliveries(id)).rejects.toMatchObject({ status: 404 });
  });

  test("that never answers delays no other, and is called one at a time", async () => {
    const { clerk, hooks } = await world(ALLOW);
    const [dead, alive] = [await endpoint(() => undefined), await endpoint()];
    const { id } = await hooks.createWebhook({ url: dead.url, events: ["capture.failed"] });
    await hooks.createWebhook({ url: alive.url, events: ["capture.failed"] });
    await pLimit(4).map(Array.from({ length: 30 }), () => clerk.capture(Buffer.from("text")));
    await expect.poll(() => alive.calls).toHaveLength(30);
    const { items } = await hooks.deliveries(id);
    expect(dead.calls.length).toBeLessThanOrEqual(items.flatMap(({ attempts }) => attempts).length + 3);
    expect(dead.calls.length).toBeLessThan(15);
    await hooks.deleteWebhook(id);
    dead.close();
  });

  test("reaches no private address that is not allowed, by number or by name", async () => {
    const { clerk, hooks } = await world({});
    const { url, calls } = await endpoint();
    const events = ["capture.failed"];
    await expect(clerk.client.createWebhook({ url, events })).rejects.toMatchObject({ status: 403 });
    await expect(hooks.createWebhook({ url, events })).rejects.toMatchObject({ errors: [{ code: "url_not_allowed" }] });
    const named = await hooks.createWebhook({ url: url.replace("127.0.0.1", "localhost"), events });
    // As if it had been allowed when it was made.
    const numbered = await hooks.createWebhook({ url: url.replace("127.0.0.1", "localhost"), events });
    await sql("UPDATE webhooks SET url = $2 WHERE id = $1", [numbered.id, url]);

    await clerk.capture(Buffer.from("text"));
    for (const { id } of [named, numbered]) {
      await expect
        .poll(async () => (await hooks.deliveries(id)).items[0]?.attempts[0]?.error ?? "")
        .toContain("not public");
      await hooks.deleteWebhook(id);
    }
    expect(calls).toEqual([]);
  });
});
