import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { application, byKey, newDatabase, running } from "../support/application.js";
import { cliFor } from "../support/cli.js";
import { newTopic, produce, recordsOf } from "../support/kafka.js";
import { env, scratch } from "../support/stack.js";

/** A service on loopback. `answer` gives a status, or a status and headers, or nothing to leave the request hanging. */
async function service(answer = () => 200) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request);
    const seen = { headers: request.headers, bytes, text: String(bytes) };
    requests.push(seen);
    const [status, headers] = [answer(seen.text, Number(seen.headers["lacre-attempt"]), request)].flat();
    if (status) response.writeHead(status, headers).end(status === 422 ? "No such\ncustomer" : "");
  });
  const listen = (port) => once(server.listen(port, "127.0.0.1"), "listening");
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  await listen(0);
  onTestFinished(close);
  const { port } = server.address();
  const texts = () => requests.map(({ text }) => text);
  return { url: `http://127.0.0.1:${port}/events`, requests, texts, close, reopen: () => listen(port) };
}

async function consume(topic, { url }, flags = [], settings = {}) {
  const cli = cliFor(join(scratch, "no-home"), {
    LACRE_DATABASE_URL: await newDatabase(),
    LACRE_KAFKA_BROKERS: env.LACRE_KAFKA_BROKERS,
    ...settings,
  });
  const group = `posts-${topic}`;
  const run = running(cli.begin(["consume", "--topic", topic, "--group", group, "--post", url, ...flags]));
  await expect.poll(() => run.output.stderr).toContain("Ready");
  return { ...run, cli, group, status: async () => (await cli.json(["group", "list"]))[0] };
}

const send = (topic, list) =>
  produce(
    topic,
    list.map((value) => ({ key: value[0], value })),
  );

test("2xx is done, 422 dead, 429 postponed and anything else retried, each in its key's order", async () => {
  const topic = await newTopic("posts");
  let [healed, limited] = [false, 0];
  const endpoint = await service((name, attempt, request) => {
    if (healed || name.endsWith("2")) return 204;
    if (name === "r1") return 422;
    if (name === "l1") return ++limited > 2 ? 200 : [429, { "Retry-After": "1" }];
    if (name === "f1") return attempt === 1 ? 500 : 200;
    if (name === "m1") return [302, { Location: "/elsewhere" }];
    if (name === "c1") request.socket.destroy();
    return undefined;
  });
  const consumer = await consume(topic, endpoint, ["--attempts", "2", "--first-delay", "10ms", "--timeout", "1s"]);
  await send(
    topic,
    [..."rlfmch"].flatMap((key) => [`${key}1`, `${key}2`]),
  );
  await expect.poll(consumer.status).toMatchObject({ dead: 4, parked: 4 });
  expect(byKey(endpoint.texts())).toMatchObject({ r: ["r1"], l: ["l1", "l1", "l1", "l2"], f: ["f1", "f1", "f2"] });
  const letters = await consumer.cli.json(["dlq", "list"]);
  expect(Object.fromEntries(letters.map(({ key, attempts, error }) => [key, `${attempts} ${error}`]))).toEqual({
    r: "1 HTTP 422: No such customer",
    m: "2 HTTP 302",
    c: "2 socket hang up",
    h: "2 The handler timed out after 1000 ms.",
  });
  await expect.poll(() => recordsOf(`${topic}.${consumer.group}.dlq`)).toHaveLength(4);

  healed = true;
  expect(await consumer.cli.json(["dlq", "redrive", "--all", "--wait"])).toMatchObject({ succeeded: 4 });
  await expect.poll(() => byKey(endpoint.texts()).r).toEqual(["r1", "r1", "r2"]);
  const ids = endpoint.requests.filter(({ text }) => text === "r1").map(({ headers }) => headers["lacre-event-id"]);
  expect(ids).toEqual([expect.any(String), ids[0]]);
  consumer.child.kill("SIGTERM");
  expect((await consumer.ended).status).toBe(0);
});

test("503, and no connection, are outages that cost no attempt", async () => {
  const topic = await newTopic("posts");
  let status = 503;
  const endpoint = await service(() => status);
  const consumer = await consume(topic, endpoint, ["--attempts", "1"]);
  await send(topic, ["a1", "a2"]);
  await expect.poll(consumer.status).toMatchObject({ paused: true, reason: "HTTP 503" });
  status = 200;
  await expect.poll(endpoint.texts).toContain("a2");
  await expect.poll(consumer.status).toMatchObject({ lag: 0, paused: false });

  await endpoint.close();
  await send(topic, ["a3"]);
  await expect.poll(consumer.status).toMatchObject({ paused: true, reason: expect.stringContaining("No connection") });
  await endpoint.reopen();
  await expect.poll(consumer.status).toMatchObject({ lag: 0, dead: 0, paused: false });
  expect(endpoint.texts().slice(-3)).toEqual(["a1", "a2", "a3"]);
});

test("Avro arrives as JSON and other values as they are, with the key percent-encoded", async () => {
  const app = await application({ format: "avro" });
  const endpoint = await service();
  const [key, binary] = ["São Paulo/1\r\nX: y", Buffer.from([0, 0xff, 1])];
  await app.database.transaction((tx) =>
    app.topic.publish(tx, { key, value: { name: "ação" }, headers: { Host: "é" } }),
  );
  await expect.poll(() => recordsOf(app.topic.name)).toHaveLength(1);
  await produce(
    app.topic.name,
    [binary, '{ "n": 1.0 }', null].map((value) => ({ key, value })),
  );
  const settings = { LACRE_REGISTRY_URL: env.LACRE_REGISTRY_URL, LACRE_POST_AUTHORIZATION: "Bearer token" };
  await consume(app.topic.name, endpoint, [], settings);

  await expect
    .poll(() => endpoint.requests)
    .toMatchObject([
      { text: '{"name":"ação"}', headers: { "content-type": "application/json", "lacre-header-host": "%C3%A9" } },
      { bytes: binary, headers: { "content-type": "application/octet-stream", "lacre-key": encodeURIComponent(key) } },
      { text: '{ "n": 1.0 }', headers: { "content-type": "application/json", authorization: "Bearer token" } },
      { text: "", headers: { "lacre-tombstone": "true" } },
    ]);
});

test("a topic that does not exist is refused, not created", async () => {
  const cli = cliFor(join(scratch, "no-home"), { LACRE_KAFKA_BROKERS: env.LACRE_KAFKA_BROKERS });
  const run = await cli.run(["consume", "--topic", "misspelt", "--group", "g", "--post", (await service()).url]);
  expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("Kafka has no topic misspelt") });
});
