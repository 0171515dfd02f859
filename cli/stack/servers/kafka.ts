import { existsSync } from "node:fs";
import { join } from "node:path";
import { missingTopics } from "../../../lib/streaming/kafka/admin.js";
import { createKafka } from "../../../lib/streaming/kafka/client.js";
import type { Programs } from "../install/folders.js";
import { runProgram } from "../run-program.js";
import { serverUser, writeServerFile } from "../unprivileged.js";
import { type Command, java, JVM_OPTIONS, probeTcp, type Server, UTF8_LOCALE } from "./server.js";

const LOGGING = [
  "appender.out.type=Console",
  "appender.out.name=out",
  "appender.out.layout.type=PatternLayout",
  "appender.out.layout.pattern=%d %p %m%n",
  "rootLogger=WARN, out",
];

const COMMON = {
  "process.roles": "broker,controller",
  "controller.listener.names": "CONTROLLER",
  "auto.create.topics.enable": false,
  "group.initial.rebalance.delay.ms": 0,
  "group.min.session.timeout.ms": 1_000,
  "offsets.topic.num.partitions": 2,
  "offsets.topic.replication.factor": 1,
  "transaction.state.log.num.partitions": 2,
  "transaction.state.log.replication.factor": 1,
  "transaction.state.log.min.isr": 1,
  "log.cleaner.dedupe.buffer.size": 16 * 2 ** 20,
  // A broker that was killed is refused until its old session has expired.
  "broker.session.timeout.ms": 4_000,
  "broker.heartbeat.interval.ms": 500,
};

/** Configures and formats one KRaft node in `folder`. */
export async function prepareBroker(
  programs: Programs,
  folder: string,
  clusterId: string,
  properties: Record<string, string | number | boolean>,
  signal?: AbortSignal,
): Promise<Command> {
  // Relative to the working directory, because a properties file would garble an accent in the path.
  const settings = { ...COMMON, "log.dirs": "log", ...properties };
  const file = writeServerFile(
    join(folder, "server.properties"),
    Object.entries(settings).map(([name, value]) => `${name}=${value}`),
  );
  writeServerFile(join(folder, "log4j2.properties"), LOGGING);
  const options = [...JVM_OPTIONS, "-Xms256m", "-Xmx512m", "-Dlog4j2.configurationFile=log4j2.properties"];
  const jvm = [...options, `-Djava.io.tmpdir=${folder}`, "-cp", join(programs.kafka, "*")];
  if (!existsSync(join(folder, "log/bootstrap.checkpoint"))) {
    const format = [
      "kafka.tools.StorageTool",
      "format",
      "--ignore-formatted",
      `--cluster-id=${clusterId}`,
      "--config",
      file,
    ];
    await runProgram(java(programs), [...jvm, ...format], {
      cwd: folder,
      env: { ...process.env, ...UTF8_LOCALE },
      signal,
      ...serverUser,
    });
  }
  return { command: java(programs), args: [...jvm, "kafka.Kafka", file] };
}

export const kafka: Server = {
  prepare: ({ config: { id, ports }, programs, folder }, signal) =>
    prepareBroker(
      programs,
      folder,
      Buffer.from(id, "hex").toString("base64url"),
      {
        "node.id": 1,
        listeners: `PLAINTEXT://127.0.0.1:${ports.kafka},CONTROLLER://127.0.0.1:${ports.kafkaController}`,
        "controller.quorum.voters": `1@127.0.0.1:${ports.kafkaController}`,
        // With no replica to fall back on, what is acknowledged must be on disk to outlive a power cut.
        "log.flush.interval.messages": 1,
      },
      signal,
    ),

  async probe({ ports }) {
    await probeTcp(ports.kafka);
    await missingTopics(createKafka({ brokers: [`127.0.0.1:${ports.kafka}`] }), []);
  },
};
