import { connect, pgDatabase } from "lacre/streaming";
import pLimit from "p-limit";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../adapters/database.js";
import { readSettings } from "../adapters/settings.js";
import { Storage } from "../adapters/storage.js";
import { sweep } from "../producers/sweep.js";
import { readTopic } from "./support/kafka.js";
import { newPdf, textOf } from "./support/pdf.js";
import { env, lacre, newTenant, pidOf, sha256, sql, unique, whileDown } from "./support/stack.js";

const documentsIn = async (slug) =>
  (await sql("SELECT count(*)::int FROM documents WHERE tenant_id = $1", [slug]))[0].count;

test("200 captures give exactly 200 documents, though the workers are killed twice and Kafka restarts", async () => {
  const { slug, clerk } = await newTenant("clerk");
  const uploads = await pLimit(8).map(Array.from({ length: 200 }), async () => clerk.client.upload(await newPdf(30)));
  const tokens = [];
  const dispatch = (count) =>
    pLimit(8).map(uploads.splice(0, count), async (uploadId) => {
      const { status, body } = await clerk.post("/v1/captures", { uploadId, name: "Memorando" });
      expect(status).toBe(202);
      tokens.push(body.token);
    });
  async function killWorkersAtWork(count) {
    const [pid, before] = [await pidOf("workers"), await documentsIn(slug)];
    const dispatching = dispatch(count);
    await expect.poll(() => documentsIn(slug), { interval: 10 }).toBeGreaterThan(before + 5);
    process.kill(pid, "SIGKILL");
    await dispatching;
    expect(await documentsIn(slug)).toBeLessThan(tokens.length);
  }

  await killWorkersAtWork(70);
  await lacre.ok(["up", "--detach", "workers"]);
  await whileDown(["kafka"], () => dispatch(60));
  await killWorkersAtWork(70);

  const operations = await pLimit(8).map(tokens, (token) => clerk.client.waitFor(token));
  for (const { history } of operations) {
    expect(history.map(({ state }) => state)).toEqual(["created", "queued", "processing", "completed"]);
  }
  expect([tokens.length, await documentsIn(slug)]).toEqual([200, 200]);
  await pLimit(4).map(operations, async ({ result }) => {
    const [document, copy] = [
      await clerk.client.document(result.documentId),
      await clerk.client.download(result.documentId),
    ];
    expect(sha256(copy)).toBe(document.sha256);
    expect(textOf(copy, 1)).toContain(result.register);
  });
  const events = new Set();
  const isNew = ({ key, headers }) =>
    key.toString().startsWith(slug) && events.size < events.add(`${headers["lacre-event-id"]}`).size;
  expect(await readTopic("document.captured", isNew, 200)).toHaveLength(200);
}, 300_000);

test.each(["storage", "postgres"])(
  "while %s is down the API says so, and accepted captures wait at no cost",
  async (server) => {
    const { slug, clerk } = await newTenant("clerk");
    const uploadId = await clerk.client.upload(await newPdf());
    const workers = await pidOf("workers");
    process.kill(workers, "SIGSTOP");
    const { token } = await clerk.client.capture({ uploadId, name: "Memorando" });
    await whileDown([server], async () => {
      process.kill(workers, "SIGCONT");
      const answer = await clerk.post("/v1/captures", { uploadId, name: "Memorando" });
      expect(answer).toMatchObject({ status: 503, body: { code: "unavailable" } });
    });
    expect((await clerk.client.waitFor(token)).state).toBe("completed");
    expect(
      await sql("SELECT FROM lacre_streaming.parked WHERE key = $1 AND attempts > 0", [`${slug}/${token}`]),
    ).toEqual([]);
    expect(await pidOf("workers")).toBe(workers);
  },
);

test("an unexpected failure delays the token; a redrive completes it under its first register, and a discard fails it", async () => {
  const { slug, clerk } = await newTenant("clerk");
  const rule = unique("fault").replace("-", "_");
  await sql(`ALTER TABLE documents ADD CONSTRAINT ${rule} CHECK (tenant_id <> '${slug}' OR name <> 'Envenenado')`);
  const [kept, dropped] = await Promise.all(
    [1, 2].map(async () => clerk.dispatch(await newPdf(), { name: "Envenenado" })),
  );
  await expect.poll(() => clerk.client.operation(kept.token)).toMatchObject({ state: "processing", delayed: true });
  expect((await clerk.capture(await newPdf())).state).toBe("completed");

  const pool = new pg.Pool({ connectionString: env.LACRE_DATABASE_URL });
  onTestFinished(() => pool.end());
  const { deadLetters } = await connect({ brokers: [env.LACRE_KAFKA_BROKERS], database: pgDatabase(pool) });
  const keyOf = ({ token }) => ({ key: `${slug}/${token}` });
  for (const operation of [kept, dropped])
    await expect.poll(() => deadLetters.list(keyOf(operation))).toMatchObject([{ attempts: 5 }]);
  const [copy] = await readTopic("capture.requested.seal.dlq", ({ key }) => key.toString() === keyOf(kept).key);
  expect(copy.headers["lacre-dlq-error"].toString()).toContain(rule);
  expect(copy.headers["lacre-dlq-error"].toString()).not.toContain("Envenenado");
  const [{ register }] = await sql("SELECT register FROM registers WHERE token = $1", [kept.token]);

  await sql(`ALTER TABLE documents DROP CONSTRAINT ${rule}`);
  await deadLetters.redrive({ ...keyOf(kept), actor: "test" });
  await deadLetters.discard({ ...keyOf(dropped), actor: "test", reason: "Sent again by hand" });
  const completed = await clerk.client.waitFor(kept.token);
  expect(completed).toMatchObject({ state: "completed", result: { register } });
  expect(completed.delayed).toBeUndefined();
  expect(await clerk.client.waitFor(dropped.token)).toMatchObject({ state: "failed", error: { code: "discarded" } });
});

test("the sweep removes old uploads and idempotency keys, but not the upload of an unfinished capture", async () => {
  const { slug, clerk } = await newTenant("clerk");
  const [database, storage] = [openDatabase(env.LACRE_DATABASE_URL, "scheduler"), new Storage(readSettings(env))];
  onTestFinished(() => database.close());
  const abandoned = { uploadId: await clerk.client.upload(await newPdf()), name: "Esquecido" };
  await sweep(database, storage, new Date());
  await clerk.client.dryRun(abandoned);

  const { token } = await whileDown(["workers"], async () => {
    const waiting = await clerk.dispatch(await newPdf());
    await sweep(database, storage, new Date(Date.now() + 49 * 3_600_000));
    return waiting;
  });
  await expect(clerk.client.dryRun(abandoned)).rejects.toMatchObject({ errors: [{ code: "upload_not_found" }] });
  expect(await sql("SELECT FROM idempotency_keys WHERE tenant_id = $1", [slug])).toEqual([]);
  expect((await clerk.client.waitFor(token)).state).toBe("completed");
});
