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

export interface StoredObject {
  bucketName: string;
  objectName: string;
  type: string;
  bytes: Uint8Array;
  /** The server refuses bytes that do not have it. */
  sha256: string;
}

/** The client's `putObject` copies a large body and hashes it twice, which stalls the process for seconds. */
export async function putWhole(client: Client, { type, bytes, sha256, ...place }: StoredObject): Promise<void> {
  const headers = {
    "content-type": type,
    "content-length": bytes.length,
    "x-amz-checksum-sha256": Buffer.from(sha256, "hex").toString("base64"),
  };
  const body = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  // Over TLS the body is not signed.
  const signed = client.enableSHA256 ? sha256 : "";
  (await client.makeRequestStreamAsync({ method: "PUT", ...place, headers }, body, signed, [200], "")).resume();
}
