import { LacreError, type Problem, UnreachableError } from "./errors.js";

const PASSING = new Set([429, 502, 503, 504]);
const MAX_DELAY_MS = 5_000;

/** Sends a request that is safe to repeat, again after a lost connection or a passing refusal. */
export async function send(url: URL | string, init: RequestInit, retries: number): Promise<Response> {
  for (let tried = 0; ; tried++) {
    let delayMs = 200 * 2 ** tried;
    try {
      const response = await fetch(url, init);
      if (response.ok) return response;
      const error = await errorOf(response);
      if (!PASSING.has(response.status) || tried === retries) throw error;
      delayMs = Math.max(delayMs, 1_000 * Number(response.headers.get("Retry-After")) || 0);
    } catch (cause) {
      if (cause instanceof LacreError || init.signal?.aborted) throw cause;
      if (tried === retries) throw new UnreachableError(`${new URL(url).origin} does not answer.`, { cause });
    }
    await new Promise((resolve) => setTimeout(resolve, Math.min(delayMs, MAX_DELAY_MS)));
  }
}

async function errorOf(response: Response): Promise<LacreError> {
  const { status, headers, url } = response;
  if (headers.get("Content-Type")?.includes("problem+json")) return new LacreError((await response.json()) as Problem);
  const reason = /<Message>(.*?)<\/Message>/.exec(await response.text())?.[1] ?? response.statusText;
  return new LacreError({
    status,
    code: "unexpected_answer",
    detail: `${new URL(url).origin} answered ${status}: ${reason}`,
  });
}
