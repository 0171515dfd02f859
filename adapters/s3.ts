import http from "node:http";
import https from "node:https";
import { Client } from "minio";

const SILENCE_MS = 30_000;

/** A client for `endpoint`, with the credentials and `?region=` of `url`. */
export function s3Client(url: URL, endpoint: URL = url): Client {
  const secure = endpoint.protocol === "https:";
  const protocol = secure ? https : http;
  // The client has no timeout of its own, and would wait for ever on a server that froze.
  const request = (
    options: http.RequestOptions,
    onResponse: (response: http.IncomingMessage) => void,
  ): http.ClientRequest => {
    const outgoing = protocol.request(options, onResponse);
    return outgoing.setTimeout(SILENCE_MS, () => {
      outgoing.destroy(Object.assign(new Error("The object store stopped answering."), { code: "ETIMEDOUT" }));
    });
  };
  return new Client({
    endPoint: endpoint.hostname,
    port: Number(endpoint.port) || (secure ? 443 : 80),
    useSSL: secure,
    accessKey: decodeURIComponent(url.username),
    secretKey: decodeURIComponent(url.password),
    // With a region given, signing a URL asks the server nothing.
    region: url.searchParams.get("region") ?? "us-east-1",
    transport: { request } as unknown as typeof http,
    transportAgent: new protocol.Agent({ keepAlive: true }),
  });
}
