// RFC 3161.
import { randomBytes } from "node:crypto";
import {
  BOOLEAN,
  INTEGER,
  MalformedDer,
  must,
  OCTETS,
  octetsOf,
  oid,
  partsOf,
  readElement,
  SEQUENCE,
  sequence,
  tagged,
  timeOf,
} from "./der.js";
import { OIDS } from "./oids.js";
import { digestOf, hashOf, readSignedData, type SignedData } from "./signed-data.js";

/** The room that a signature keeps for its token. With all the rest it stays within PDF/A's longest string. */
export const MAX_TOKEN_BYTES = 16_384;
const TIMEOUT_MS = 15_000;

/** No usable timestamp came. It says nothing about the file, which can be sealed later. */
export class TimestampError extends Error {}

export interface Timestamp {
  token: SignedData;
  time: Date;
  nonce: Buffer | undefined;
  /** Whether its authority signed it, for these bytes. */
  stamps(parts: Uint8Array[]): boolean;
}

export function readTimestamp(token: SignedData): Timestamp {
  const { content } = token;
  if (token.contentType !== OIDS.timestampInfo || !content) throw new MalformedDer();
  const [, , imprint, , time, ...rest] = partsOf(readElement(content));
  const [hash, digest] = partsOf(imprint);
  return {
    token,
    time: timeOf(time),
    nonce: rest.find(({ tag }) => tag === INTEGER)?.whole,
    stamps: (parts) => token.signs([content]) && octetsOf(digest).equals(digestOf(hashOf(hash), parts)),
  };
}

/** Asks a server for a token over some bytes, and checks it. Credentials in the URL are sent as Basic authentication. */
export async function requestTimestamp(server: string, bytes: Uint8Array): Promise<Buffer> {
  const nonce = tagged(INTEGER, Buffer.of(1), randomBytes(8));
  const imprint = sequence(sequence(oid(OIDS.sha256)), tagged(OCTETS, digestOf("sha256", [bytes])));
  const request = sequence(tagged(INTEGER, Buffer.of(1)), imprint, nonce, tagged(BOOLEAN, Buffer.of(0xff)));
  const failure = (what: string, cause?: unknown): TimestampError =>
    new TimestampError(`The timestamp server at ${new URL(server).origin} ${what}.`, { cause });

  try {
    const reply = await post(server, request, failure);
    const [status, token] = partsOf(readElement(reply));
    const code = must(partsOf(status)[0], INTEGER).body.readInt8();
    if (code > 1) throw failure(`refused the request, with status ${code}`);
    const timestamp = readTimestamp(readSignedData(must(token, SEQUENCE).whole));
    if (timestamp.nonce?.equals(nonce) && timestamp.stamps([bytes])) return must(token, SEQUENCE).whole;
    throw failure("sent a token that is not for this request");
  } catch (error) {
    throw error instanceof TimestampError ? error : failure("sent something that is not a timestamp", error);
  }
}

async function post(
  server: string,
  body: Buffer,
  failure: (what: string, cause?: unknown) => TimestampError,
): Promise<Buffer> {
  const url = new URL(server);
  const login = Buffer.from(`${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`);
  const headers = new Headers({ "Content-Type": "application/timestamp-query" });
  if (url.username) headers.set("Authorization", `Basic ${login.toString("base64")}`);
  url.username = url.password = "";
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
    if (!response.ok) throw failure(`answered ${response.status}`);
    let reply = Buffer.of();
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      reply = Buffer.concat([reply, chunk]);
      if (reply.length > MAX_TOKEN_BYTES) throw failure(`sent over ${MAX_TOKEN_BYTES} bytes, which is the limit`);
    }
    return reply;
  } catch (error) {
    throw error instanceof TimestampError ? error : failure("does not answer", error);
  }
}
