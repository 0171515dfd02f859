import { heldKey, type StoredFile } from "../../adapters/storage.js";
import type { Failure } from "../../domain/operation.js";
import { whoSigned } from "../../domain/signing.js";
import type { SealPool, Signer } from "../../lib/seal/index.js";
import { restOperation } from "../../records/operations/rest.js";
import type { SealFacts } from "../../render/seal-content.js";
import type { CaptureRequested } from "../../schemas/events.js";
import type { StageMessage, StageServices } from "../stage.js";
import type { Capture, Request } from "./begin.js";
import { completeCapture } from "./complete.js";
import { contentOf } from "./content.js";

export interface Signing {
  signer: Signer;
  certificate: SealFacts["certificate"];
}

export interface SealServices extends StageServices {
  pool: SealPool;
  /** Throws a `CredentialError` if the tenant has no certificate. */
  signingFor(tenantId: string): Signing;
  roots: Uint8Array[];
  publicUrl: string;
}

type Message = StageMessage<CaptureRequested>;

const UPLOAD_CHANGED: Failure = {
  code: "upload_changed",
  detail: "The uploaded file was replaced or removed after the capture was requested. Upload it and capture it again.",
};

/** Nobody is asked to sign a file that cannot be sealed, or one that could change while they read it. */
export async function askSigners(
  request: Request,
  message: Message,
  { storage, pool, topics }: SealServices,
): Promise<Failure | undefined> {
  const { tenantId, token } = request;
  const original = await storage.readUpload(request.uploadKey);
  if (original?.sha256 !== request.originalSha256) return UPLOAD_CHANGED;
  const inspected = await pool.inspect(original.bytes, { signal: message.signal });
  if (!inspected.ok) return inspected.error;

  const uploadKey = heldKey(tenantId, token);
  await storage.hold(uploadKey, original);
  await message.transaction(async (tx) => {
    if (await restOperation(tx, topics, request, "queued", "awaiting_signatures")) {
      await tx.operation.updateMany({ where: { token }, data: { uploadKey } });
    }
  });
  return undefined;
}

/** Slow work first, then one short transaction. Every step before that transaction is safe to repeat. */
export async function seal(capture: Capture, message: Message, services: SealServices): Promise<Failure | undefined> {
  const { storage, topics, pool, roots, publicUrl, log } = services;
  const { tenantId, token, documentId } = capture;
  const { signer, certificate } = services.signingFor(tenantId);
  const original = await storage.readUpload(capture.uploadKey);
  const agreed = [capture.originalSha256, ...whoSigned(capture.signers).map(({ sha256 }) => sha256)];
  if (!original || agreed.some((sha256) => sha256 !== original.sha256)) return UPLOAD_CHANGED;

  const time = new Date();
  const sealed = await pool.seal(
    original.bytes,
    (embedded) => contentOf(capture, { time, certificate }, embedded, publicUrl),
    signer,
    {
      roots,
      signal: message.signal,
    },
  );
  if (!sealed.ok) return sealed.error;

  const store = async (copy: StoredFile["copy"], file?: { sha256: string; bytes: Uint8Array }): Promise<void> =>
    file && storage.putFile({ tenantId, documentId, copy, sha256: file.sha256 }, file.bytes);
  await Promise.all([store("original", original), store("sealed", sealed.value), store("print", sealed.value.print)]);
  const stored = await message.transaction((tx) => completeCapture(tx, topics, capture, sealed.value, time));
  if (stored) log.info({ tenant: tenantId, token, documentId }, "Captured");
  return undefined;
}
