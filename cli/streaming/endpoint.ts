import http from "node:http";
import https from "node:https";

export interface Answer {
  status: number;
  retryAfter: string;
  /** The start of the body, on one line. */
  text: string;
}

/** The request never reached the service, so the failure says nothing about the message. */
export class NoConnection extends Error {}

const CONNECT_MS = 5_000;
const TEXT_LENGTH = 300;

/** An HTTP endpoint. It is not `fetch`, which cannot tell a service that is down from one that a request broke. */
export class Endpoint {
  readonly #url: URL;
  readonly #client: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(url: URL) {
    this.#url = url;
    this.#client = url.protocol === "https:" ? https : http;
    this.#agent = new this.#client.Agent({ keepAlive: true });
  }

  /** Follows no redirect. */
  post(
    body: Buffer,
    headers: Record<string, string>,
    signal: AbortSignal,
    agent: http.Agent | false = this.#agent,
  ): Promise<Answer> {
    return new Promise((resolve, reject) => {
      let connected = false;
      let answered = false;
      const request = this.#client.request(this.#url, { method: "POST", headers, signal, agent });
      const patience = setTimeout(() => request.destroy(new Error(`no answer in ${CONNECT_MS} ms`)), CONNECT_MS);
      const onConnected = (): void => {
        connected = true;
        clearTimeout(patience);
      };
      request.on("socket", (socket) => {
        if (request.reusedSocket) onConnected();
        else socket.once(this.#client === https ? "secureConnect" : "connect", onConnected);
      });
      request.on("response", (response) => {
        answered = true;
        resolve(answerOf(response));
      });
      request.on("error", (cause) => {
        clearTimeout(patience);
        if (answered) return;
        if (!connected) reject(new NoConnection(`No connection to ${this.#url.origin}`, { cause }));
        // The service may have closed a kept connection just as it was used. A new one shows whether it is there.
        else if (request.reusedSocket && !signal.aborted) resolve(this.post(body, headers, signal, false));
        else reject(cause);
      });
      request.end(body);
    });
  }
}

/** The status is the answer, even if the body then breaks off. A long body is not read to its end. */
async function answerOf(response: http.IncomingMessage): Promise<Answer> {
  let text = "";
  try {
    for await (const chunk of response.setEncoding("utf8") as AsyncIterable<string>) {
      if ((text += chunk).length > 65_536) break;
    }
  } catch {
    text += "…";
  }
  const { statusCode = 0, headers } = response;
  const line = text.replace(/\s+/g, " ").trim().slice(0, TEXT_LENGTH);
  return { status: statusCode, retryAfter: headers["retry-after"] ?? "", text: line };
}
