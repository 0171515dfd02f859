import { createHash } from "node:crypto";
import { createReadStream, openAsBlob } from "node:fs";
import {
  type CaptureRequest,
  type LacreClient,
  LacreError,
  type Operation,
  type State,
} from "../../lib/client/index.js";
import { explain } from "../failure.js";
import { writeWhole } from "../files.js";

export type Request = Omit<CaptureRequest, "uploadId">;

/** The part of a request that the tenant's directory judges. */
export type Terms = Pick<Request, "class" | "role" | "kind" | "access" | "signers">;

export function termsOf({ class: classCode, role, kind, access, signers }: Request): Terms {
  return { class: classCode, role, kind, access, signers };
}

export interface Item {
  /** Its line in a spreadsheet. */
  line?: number;
  /** As the person wrote it. */
  file: string;
  path: string;
  request: Request;
  /** Where its sealed copy goes, if anywhere. */
  out(register: string): string | undefined;
}

interface Outcome {
  state: State;
  token: string | null;
  documentId: string | null;
  register: string | null;
  error: { code: string; detail: string } | null;
  /** It was captured already: by this user before, or as another file of this run. */
  skipped: boolean;
}

export type CaptureResult = Pick<Item, "line" | "file"> & Pick<Request, "externalId"> & Outcome;

type Standing = Pick<Operation, "token" | "state" | "result" | "error">;

/** The captures of some bytes that stand, by external id. The newest of all is under `undefined`. */
type Earlier = Map<string | undefined, Standing>;

const refusal = (code: string, detail: string): Outcome => ({
  state: "failed",
  token: null,
  documentId: null,
  register: null,
  error: { code, detail },
  skipped: false,
});

/**
 * Captures each item once: an item is its bytes, and its external id if it has one. It keeps no journal, since the
 * server knows what this user has sent.
 */
export class CaptureRun {
  readonly #client: LacreClient;
  readonly #earlier = new Map<string, Promise<Earlier>>();
  readonly #begun = new Map<string, Promise<Outcome>>();
  /** Once some terms are refused, uploading more files under them would only be refused the same way. */
  readonly #refusedTerms = new Map<string, Outcome>();

  constructor(client: LacreClient) {
    this.#client = client;
  }

  async capture(item: Item): Promise<CaptureResult> {
    const { line, file, path, request } = item;
    const about = { line, file, externalId: request.externalId };
    let sha256: string;
    try {
      sha256 = await hashFile(path);
    } catch (error) {
      return { ...about, ...refusal("file_unreadable", explain(error).message) };
    }
    const identity = sha256 + (request.externalId ?? "");
    const twin = this.#begun.get(identity);
    const capturing = twin ?? this.#captureOnce(item, sha256);
    this.#begun.set(identity, capturing);
    const outcome = await capturing;
    const out = outcome.register && item.out(outcome.register);
    if (out && outcome.documentId) await writeWhole(out, await this.#client.download(outcome.documentId));
    return { ...about, ...outcome, skipped: outcome.skipped || (twin !== undefined && !outcome.error) };
  }

  async #captureOnce({ path, request }: Item, sha256: string): Promise<Outcome> {
    const terms = termsOf(request);
    try {
      const listing = this.#earlier.get(sha256) ?? this.#listEarlier(sha256);
      this.#earlier.set(sha256, listing);
      const earlier = (await listing).get(request.externalId);
      if (earlier) return await this.#follow(earlier, true);
      const refused = this.#refusedTerms.get(JSON.stringify(terms));
      if (refused) return refused;

      const file = await openAsBlob(path);
      if (file.size === 0) return refusal("not_a_pdf", "The file is empty.");
      const uploadId = await this.#client.upload(file);
      return await this.#follow(await this.#client.capture({ ...request, uploadId }), false);
    } catch (error) {
      if (!(error instanceof LacreError) || error.status === 401 || error.status >= 500) throw error;
      const outcome = refusal(error.errors[0]?.code ?? error.code, error.message);
      if (error.errors.some(({ field }) => field.replace(/[.[].*/, "") in terms))
        this.#refusedTerms.set(JSON.stringify(terms), outcome);
      return outcome;
    }
  }

  /** Operations and not documents, so that a capture still under way when a run was interrupted is found too. */
  async #listEarlier(originalSha256: string): Promise<Earlier> {
    const earlier: Earlier = new Map();
    let cursor: string | undefined;
    do {
      const { items, next } = await this.#client.operations({ originalSha256, limit: 200, cursor });
      for (const { externalId, token, state, result } of items) {
        if (state === "failed" || state === "cancelled") continue;
        for (const key of [externalId, undefined]) if (!earlier.has(key)) earlier.set(key, { token, state, result });
      }
      cursor = next ?? undefined;
    } while (cursor);
    return earlier;
  }

  async #follow(operation: Standing, skipped: boolean): Promise<Outcome> {
    const { token } = operation;
    const { state, result, error = null } = operation.result ? operation : await this.#client.waitFor(token);
    return {
      state,
      token,
      documentId: result?.documentId ?? null,
      register: result?.register ?? null,
      error: state === "cancelled" ? { code: "cancelled", detail: "The capture was cancelled." } : error,
      skipped: skipped && !error,
    };
  }
}

async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest("hex");
}
