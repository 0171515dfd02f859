import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeServerFile } from "../../cli/stack/unprivileged.js";
import { withAdmin } from "../../lib/streaming/kafka/admin.js";
import { createKafka } from "../../lib/streaming/kafka/client.js";
import { application, byKey, names } from "../support/application.js";
import { startBrokers } from "../support/brokers.js";
import { tool } from "../support/pdf.js";
import { lacre, scratch } from "../support/stack.js";

const brokersUp = (kafka) => withAdmin(kafka, (admin) => admin.describeCluster()).then(({ brokers }) => brokers.length);

test("nothing is lost, repeated or reordered when a leader dies in a three-broker cluster", async () => {
  const nodes = await startBrokers(3, () => ({
    "default.replication.factor": 3,
    "offsets.topic.replication.factor": 3,
    "min.insync.replicas": 2,
  }));
  const brokers = nodes.map(({ address }) => address);
  const kafka = createKafka({ brokers });
  await expect.poll(() => brokersUp(kafka), { interval: 500 }).toBe(3);
  const app = await application({ partitions: 6, kafka: { brokers } });
  const leaders = () =>
    withAdmin(kafka, (admin) => admin.fetchTopicMetadata({ topics: [app.topic.name] })).then(({ topics }) =>
      topics[0].partitions.map(({ leader }) => leader),
    );
  const group = await app.consuming();

  let [rounds, publishing] = [0, true];
  const publisher = (async () => {
    while (publishing) {
      await app.publish(names(30, 1, ++rounds));
      await app.query("SELECT pg_sleep(0.1)");
    }
  })();
  try {
    await group.reaches(300);
    const [leader] = await leaders();
    await nodes[leader].kill();
    await expect.poll(leaders, { interval: 500 }).not.toContain(leader);
    await group.reaches(30 * rounds);
  } finally {
    publishing = false;
    await publisher;
  }
  await group.drained();
  expect(byKey(await group.applied())).toEqual(byKey(names(30, rounds)));
});

test("the library and the commands work over TLS with SASL, and name a wrong password or authority", async () => {
  const [certificate, key] = [join(scratch, "broker.crt"), join(scratch, "broker.key")];
  const subject = ["-subj", "/CN=broker", "-addext", "subjectAltName=IP:127.0.0.1"];
  tool("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, ...subject]);
  const ca = readFileSync(certificate, "utf8");
  const [{ address, spare }] = await startBrokers(1, ({ address, spare, controller, folder }) => ({
    listeners: `SASL_SSL://${address},PLAINTEXT://${spare},CONTROLLER://${controller}`,
    "listener.security.protocol.map": "SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
    "ssl.keystore.type": "PEM",
    "ssl.keystore.location": writeServerFile(join(folder, "broker.pem"), [readFileSync(key, "utf8"), ca]),
    "sasl.enabled.mechanisms": "PLAIN",
    "listener.name.sasl_ssl.plain.sasl.jaas.config":
      'org.apache.kafka.common.security.plain.PlainLoginModule required user_shop="s3cret";',
  }));
  await expect.poll(() => brokersUp(createKafka({ brokers: [spare] })), { interval: 500 }).toBe(1);

  const sasl = { mechanism: "plain", username: "shop", password: "s3cret" };
  const app = await application({ kafka: { brokers: [address], ssl: { ca }, sasl } });
  const group = await app.consuming();
  await app.publish(["a1"]);
  await group.handled("a1");

  const settings = {
    LACRE_KAFKA_BROKERS: address,
    LACRE_KAFKA_CA: certificate,
    LACRE_KAFKA_SASL_MECHANISM: "PLAIN",
    LACRE_KAFKA_SASL_USERNAME: "shop",
    LACRE_KAFKA_SASL_PASSWORD: "s3cret",
  };
  const list = ["dlq", "list", "--kafka-topic", app.topic.name];
  expect(await lacre.json(list, settings)).toMatchObject([{ key: "a" }]);

  const refused = await lacre.run(list, { ...settings, LACRE_KAFKA_SASL_PASSWORD: "guess" });
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/authentication[^]*LACRE_KAFKA_SASL/i) });
  expect(refused.stderr).not.toContain("guess");
  const untrusted = await lacre.run(list, { ...settings, LACRE_KAFKA_CA: "", LACRE_KAFKA_TLS: "true" });
  expect(untrusted).toMatchObject({ status: 2, stderr: expect.stringMatching(/certificate[^]*LACRE_KAFKA_CA/) });
});
