import { connect as connectTcp, isIP } from "node:net";
import { connect as connectTls, type ConnectionOptions } from "node:tls";
import kafkajs from "kafkajs";
import "./compression.js";
import "./repairs.js";

export interface KafkaOptions {
  brokers: string[];
  clientId?: string;
  /** `true` trusts the system's authorities. An object is passed to `tls.connect`. */
  ssl?: boolean | ConnectionOptions;
  sasl?: { mechanism: "plain" | "scram-sha-256" | "scram-sha-512"; username: string; password: string };
}

export type Kafka = kafkajs.Kafka;

export function createKafka({ brokers, clientId = "lacre", ssl, sasl }: KafkaOptions): Kafka {
  return new kafkajs.Kafka({
    brokers,
    clientId,
    ssl,
    sasl: sasl as kafkajs.SASLOptions | undefined,
    connectionTimeout: 5_000,
    // Stated, because kafkajs has other defaults when NODE_ENV is "test".
    retry: { retries: 5, initialRetryTime: 100, maxRetryTime: 2_000, factor: 0.2, multiplier: 2 },
    // It logs expected replies as errors. Real failures reach us as exceptions and events.
    logLevel: kafkajs.logLevel.NOTHING,
    // Its own sockets lack TCP_NODELAY, which costs small requests up to 40 ms.
    socketFactory: ({ host, port, ssl: tls, onConnect }) => {
      const socket = ssl
        ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...tls }, onConnect)
        : connectTcp({ host, port }, onConnect);
      return socket.setNoDelay(true).setKeepAlive(true, 60_000);
    },
  });
}
