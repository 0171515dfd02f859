import type { Tx } from "../../adapters/database.js";
import { type Storage, uploadKey } from "../../adapters/storage.js";
import {
  type ActiveRole,
  type CaptureChoices,
  type CaptureFacts,
  type CaptureTerms,
  checkCapture,
} from "../../domain/capture.js";
import { type FieldError, fieldError } from "../../domain/field-error.js";
import { isUuid } from "../../domain/text.js";
import { HOUR_MS } from "../../domain/time.js";
import { err, ok, type Result } from "../../lib/result.js";
import type { Caller } from "../../records/directory/keys.js";
import { type DocumentRecord, findDocument, judgeFor } from "../../records/documents/documents.js";
import { namedQuery } from "../../records/sql.js";

/** An upload can be captured for this long. The sweep waits twice as long, so the two never race. */
export const UPLOAD_LIFE_MS = 24 * HOUR_MS;

/** A tenant's captures beyond this many unfinished go to the bulk topic, so that an import holds up nobody. */
const BACKLOG = 20;

/** An upload and the hash that it had at dispatch. Its ticket can still overwrite it, so the seal stage checks again. */
export interface PinnedUpload {
  key: string;
  sha256: string;
  bytes: number;
}

export interface Review {
  terms: CaptureTerms;
  /** The active roles of the capturer and the signers. */
  roles: ActiveRole[];
  upload: PinnedUpload;
  /** The register of the document whose sealed or print copy this very file is. */
  sealedAs: string | null;
  /** The document that it would be a new version of. */
  replaces: DocumentRecord | null;
  bulk: boolean;
}

type Facts = Omit<CaptureFacts, "capturerId"> & { sealedAs: string | null; unfinished: number };

const readFacts = namedQuery<Facts>(new URL("./facts.sql", import.meta.url));

export async function pinUpload(storage: Storage, caller: Caller, uploadId: string): Promise<PinnedUpload | undefined> {
  if (!isUuid(uploadId)) return undefined;
  const key = uploadKey(caller.tenantId, caller.userId, uploadId);
  const found = await storage.describeUpload(key);
  return found && Date.now() - found.storedAt.getTime() < UPLOAD_LIFE_MS
    ? { key, sha256: found.sha256, bytes: found.bytes }
    : undefined;
}

/** Checks a request against the directory and the archive, and lists every field that is wrong. */
export async function reviewCapture(
  tx: Tx,
  { userId }: Caller,
  request: CaptureChoices & { replaces?: string },
  upload: PinnedUpload | undefined,
): Promise<Result<Review, FieldError[]>> {
  const signers = request.signers ?? [];
  const [facts] = await readFacts(
    tx,
    userId,
    request.class ?? null,
    request.access?.legalBasis ?? null,
    signers.flatMap((signer) => signer.user ?? []),
    signers.flatMap((signer) => signer.role ?? []),
    upload?.sha256 ?? null,
    BACKLOG,
  );
  if (!facts) throw new Error("The caller's tenant does not exist.");

  const checked = checkCapture(request, { ...facts, capturerId: userId });
  const replaces = request.replaces === undefined ? null : await findDocument(tx, request.replaces);
  const errors = [
    ...(upload ? [] : [NO_UPLOAD]),
    ...(checked.ok ? [] : checked.error),
    ...(request.replaces === undefined || (replaces && (await judgeFor(tx, userId))(replaces)) ? [] : [NOT_READABLE]),
  ];
  if (!checked.ok || !upload || errors.length > 0) return err(errors);
  return ok({
    terms: checked.value,
    roles: facts.roles,
    upload,
    sealedAs: facts.sealedAs,
    replaces,
    bulk: facts.unfinished >= BACKLOG,
  });
}

const NO_UPLOAD = fieldError(
  "uploadId",
  "upload_not_found",
  "You have no upload with this id from the last 24 hours. Send the file to the upload's URL first.",
);

const NOT_READABLE = fieldError(
  "replaces",
  "document_not_readable",
  "No document that you may read has this id or register.",
);
