import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { makeServerFolder, writeServerFile } from "../unprivileged.js";
import { JVM_OPTIONS, probeHttp, type Server } from "./server.js";

export const search: Server = {
  prepare({ config: { ports }, programs, folder }) {
    const installed = join(programs.conda, "libexec/opensearch");
    for (const name of ["plugins", "extensions"]) mkdirSync(join(installed, name), { recursive: true });
    const settings = makeServerFolder(join(folder, "config"));
    const temporary = makeServerFolder(join(folder, "tmp"));

    // The stock options log garbage collection into the installation, which is shared and not the server's to write.
    const stock = readFileSync(join(installed, "config/jvm.options"), "utf8").split("\n");
    writeServerFile(join(settings, "jvm.options"), [
      ...stock.filter((line) => !/gc\.log|G1|HeapDump|ErrorFile|^-Xm[sx]/.test(line)),
      ...JVM_OPTIONS,
      "-Xms512m",
      "-Xmx512m",
    ]);
    writeServerFile(join(settings, "log4j2.properties"), [
      "appender.out.type=Console",
      "appender.out.name=out",
      "appender.out.layout.type=PatternLayout",
      "appender.out.layout.pattern=%d %p [%node_name]%marker %m%n",
      "rootLogger.level=warn",
      "rootLogger.appenderRef.out.ref=out",
    ]);
    writeServerFile(join(settings, "opensearch.yml"), [
      "node.name: lacre",
      "discovery.type: single-node",
      "network.host: 127.0.0.1",
      `http.port: ${ports.search}`,
      `transport.port: ${ports.searchTransport}`,
      `path.data: ${JSON.stringify(join(folder, "data"))}`,
      `path.logs: ${JSON.stringify(join(folder, "logs"))}`,
      "cluster.routing.allocation.disk.threshold_enabled: false",
    ]);
    return {
      command: join(installed, "bin/opensearch"),
      args: [],
      env: {
        OPENSEARCH_JAVA_HOME: join(programs.conda, "lib/jvm"),
        OPENSEARCH_PATH_CONF: settings,
        OPENSEARCH_TMPDIR: temporary,
      },
    };
  },

  probe: ({ ports }) => probeHttp(ports.search, "/_cluster/health?wait_for_status=yellow&timeout=2s"),
};
