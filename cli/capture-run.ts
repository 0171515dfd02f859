import { createHash } from "node:crypto";
import { createReadStream, openAsBlob } from "node:fs";
import { type CaptureRequest, type LacreClient, LacreError, type Operation, type State } from "../lib/client/index.js";
import { explain } from "./failure.js";
import { type InputFile, nameOf, writeWhole } from "./files.js";

export interface CaptureResult {
  file: string;
  state: State;
  documentId: string | null;
  register: string | null;
  error: { code: string; detail: string } | null;
  /** These bytes were captured already: by this user before, or as another file of this run. */
  skipped: boolean;
}

type Outcome = Omit<CaptureResult, "file">;

const refusal = (code: string, detail: string): Outcome => ({
  state: "failed",
  documentId: null,
  register: null,
  error: { code, detail },
  skipped: false,
});

/** Captures files under the same terms. It keeps no journal: the server knows which bytes this user has sent. */
export class CaptureRun {
  readonly #client: LacreClient;
  readonly #terms: Omit<CaptureRequest, "uploadId" | "name">;
  readonly #byHash = new Map<string, Promise<Outcome>>();
  /** Once the terms are refused, uploading more files would only be refused the same way. */
  #termsRefused: Outcome | undefined;

  constructor(client: LacreClient, terms: Omit<CaptureRequest, "uploadId" | "name">) {
    this.#client = client;
    this.#terms = terms;
  }

  async capture({ path: file, out }: InputFile): Promise<CaptureResult> {
    let sha256: string;
    try {
      sha256 = await hashFile(file);
    } catch (error) {
      return { file, ...refusal("file_unreadable", explain(error).message) };
    }
    const twin = this.#byHash.get(sha256);
    const capturing = twin ?? this.#captureOnce(file, sha256);
    this.#byHash.set(sha256, capturing);
    const outcome = await capturing;
    if (out !== undefined && outcome.documentId) await writeWhole(out, await this.#client.download(outcome.documentId));
    return { file, ...outcome, skipped: outcome.skipped || (twin !== undefined && !outcome.error) };
  }

  async #captureOnce(path: string, originalSha256: string): Promise<Outcome> {
    try {
      // Operations and not documents, so that a capture still under way when a run was interrupted is found too.
      const { items } = await this.#client.operations({ originalSha256 });
      const earlier = items.find(({ state }) => state !== "failed" && state !== "cancelled");
      if (earlier) return await this.#follow(earlier, true);
      if (this.#termsRefused) return this.#termsRefused;

      const file = await openAsBlob(path);
      if (file.size === 0) return refusal("not_a_pdf", "The file is empty.");
      const uploadId = await this.#client.upload(file);
      return await this.#follow(await this.#client.capture({ ...this.#terms, uploadId, name: nameOf(path) }), false);
    } catch (error) {
      if (!(error instanceof LacreError) || error.status === 401 || error.status >= 500) throw error;
      const outcome = refusal(error.errors[0]?.code ?? error.code, error.message);
      if (error.errors.some(({ field }) => field !== "name" && field !== "uploadId")) this.#termsRefused = outcome;
      return outcome;
    }
  }

  async #follow(operation: Operation, skipped: boolean): Promise<Outcome> {
    const { state, result, error = null } = operation.result ? operation : await this.#client.waitFor(operation.token);
    return {
      state,
      documentId: result?.documentId ?? null,
      register: result?.register ?? null,
      error,
      skipped: skipped && !error,
    };
  }
}

async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest("hex");
}
