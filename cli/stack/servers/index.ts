import { join } from "node:path";
import { REGISTRY_VERSION } from "../install/folders.js";
import type { ServerName } from "../names.js";
import { writeServerFile } from "../unprivileged.js";
import { kafka } from "./kafka.js";
import { postgres } from "./postgres.js";
import { search } from "./search.js";
import { java, JVM_OPTIONS, probeHttp, probeTcp, type Server } from "./server.js";

const registry: Server = {
  prepare: ({ config, programs, folder }) => ({
    command: java(programs),
    args: [
      ...[...JVM_OPTIONS, "-Xmx256m", `-Djava.io.tmpdir=${folder}`],
      ...["-Dquarkus.http.host=127.0.0.1", `-Dquarkus.http.port=${config.ports.registry}`],
      ...["-jar", join(programs.registry, `apicurio-registry-app-${REGISTRY_VERSION}-runner.jar`)],
    ],
    // By default it keeps schemas in memory, and H2 writes a moment after it commits.
    env: { REGISTRY_DATASOURCE_URL: "jdbc:h2:file:./db;WRITE_DELAY=0", LOG_LEVEL: "WARN" },
  }),
  probe: ({ ports }) => probeHttp(ports.registry, "/apis/ccompat/v6/subjects"),
};

const storage: Server = {
  prepare: ({ config: { ports, passwords }, programs, folder }) => ({
    command: join(programs.conda, "bin/minio"),
    args: [
      ...["server", join(folder, "objects")],
      ...["--address", `127.0.0.1:${ports.storage}`, "--console-address", `127.0.0.1:${ports.storageConsole}`],
    ],
    env: {
      MINIO_ROOT_USER: "lacre",
      MINIO_ROOT_PASSWORD: passwords.storage,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
    },
  }),
  probe: ({ ports }) => probeHttp(ports.storage, "/minio/health/cluster"),
};

const cache: Server = {
  prepare: ({ config: { ports, passwords }, programs, folder }) => ({
    command: join(programs.conda, "bin/valkey-server"),
    args: [
      writeServerFile(join(folder, "valkey.conf"), [
        "bind 127.0.0.1",
        `port ${ports.cache}`,
        `requirepass ${passwords.cache}`,
        'save ""',
        "maxmemory 256mb",
        "maxmemory-policy allkeys-lru",
      ]),
    ],
  }),
  probe: ({ ports }) => probeTcp(ports.cache),
};

const mail: Server = {
  prepare: ({ config: { ports }, programs, folder }) => ({
    command: join(programs.conda, "bin/mailpit"),
    args: [
      ...["--smtp", `127.0.0.1:${ports.mail}`, "--listen", `127.0.0.1:${ports.mailbox}`],
      ...["--database", join(folder, "mail.db"), "--disable-version-check", "--smtp-disable-rdns"],
    ],
  }),
  probe: ({ ports }) => probeHttp(ports.mailbox, "/readyz"),
};

export const servers: Record<ServerName, Server> = { postgres, kafka, registry, storage, search, cache, mail };
