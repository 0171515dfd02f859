import { Client, errors, Transport } from "@elastic/elasticsearch";
import { Outage } from "../outage.js";

/** The stock transport refuses OpenSearch, and sends media types that only Elasticsearch knows. */
class PlainTransport extends Transport {
  constructor(options: ConstructorParameters<typeof Transport>[0]) {
    const vendoredHeaders = {
      jsonContentType: "application/json",
      ndjsonContentType: "application/x-ndjson",
      accept: "application/json",
    };
    super({ ...options, productCheck: undefined, vendoredHeaders });
  }
}

export const searchClient = (url: string, requestTimeout: number): Client =>
  new Client({ node: url, Transport: PlainTransport, requestTimeout, maxRetries: 1 });

export const errorType = (error: unknown): unknown =>
  error instanceof errors.ResponseError
    ? (error.body as { error?: { type?: string } } | undefined)?.error?.type
    : undefined;

export const isBusy = (status = 0): boolean => [401, 403, 429, 502, 503, 504].includes(status);

/** The server's own messages quote the text that was sent, so they go no further. */
export function translate(error: unknown): never {
  if (!(error instanceof errors.ElasticsearchClientError)) throw error;
  if (!(error instanceof errors.ResponseError)) throw new Outage("The search server does not answer.");
  const message = `The search server answered ${error.statusCode}: ${String(errorType(error))}.`;
  throw isBusy(error.statusCode) ? new Outage(message) : new Error(message);
}
