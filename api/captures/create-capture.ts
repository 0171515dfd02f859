import { z } from "zod";
import type { Rows, Tx } from "../../adapters/database.js";
import { KINDS, LEGAL_VALUES, legalValueOf } from "../../domain/legal-value.js";
import { isAuthor } from "../../domain/signing.js";
import { dispatchCapture, holderOfExternalId } from "../../producers/captures/dispatch.js";
import { type PinnedUpload, pinUpload, type Review, reviewCapture } from "../../producers/captures/review.js";
import type { Caller } from "../../records/directory/keys.js";
import { signersOf } from "../../records/operations/operations.js";
import { Access } from "../documents/document.js";
import { EmbeddedSignature } from "../documents/embedded-signature.js";
import { Forbidden, Problem, validationFailed } from "../http/problem.js";
import { route } from "../http/route.js";
import { Operation, operationView } from "../operations/operation.js";
import type { DispatchServices } from "../services.js";
import { CaptureRequest } from "./request.js";

export const DryRun = z
  .object({
    class: z.string(),
    role: z.string().nullable(),
    kind: z.enum(KINDS),
    access: Access,
    legalValue: z.enum(LEGAL_VALUES).describe("If everyone who is asked signs."),
    originalSha256: z.string(),
    originalPages: z.int(),
    embeddedSignatures: z.array(EmbeddedSignature),
  })
  .meta({ id: "DryRun", description: "What the capture would be, with its defaults filled in." });

export const createCapture = route({
  method: "POST",
  path: "/v1/captures",
  operationId: "createCapture",
  tag: "Capture",
  summary: "Capture an uploaded PDF",
  description:
    "Answers with a token at once. Follow the operation to learn the document's id, or why the file was refused.",
  query: z.strictObject({
    dryRun: z.stringbool().optional().describe("Make every check, the PDF's too, and store nothing."),
  }),
  action: "document.replace",
  body: CaptureRequest,
  responses: {
    200: { description: "A dry run found nothing wrong.", schema: DryRun },
    202: { description: "Accepted. `Location` is the operation.", schema: Operation },
  },
  problems: {
    403: "`forbidden`: the document to replace is not yours",
    409: "`external_id_taken`; `invalid_state` if the document to replace is not active",
    422: "`already_captured`; in a dry run also `not_a_pdf`, `pdf_needs_password`, `pdf_damaged`, `pdf_too_complex`",
  },

  async review(fields, caller, { database, storage }: DispatchServices) {
    const upload = await pinUpload(storage, caller, fields.uploadId ?? "");
    const review = await database.withTenant(caller.tenantId, (tx) => reviewCapture(tx, caller, fields, upload));
    return review.ok ? [] : review.error;
  },

  async handle({ caller, body, query, commit }, services: DispatchServices) {
    const upload = await pinUpload(services.storage, caller, body.uploadId);
    if (query.dryRun) return { status: 200, body: await rehearse(caller, body, upload, services) };

    return commit(async (tx) => {
      const operation =
        (await sameCapture(tx, caller, body, upload)) ?? (await dispatch(tx, caller, body, upload, services));
      return {
        status: 202,
        body: operationView(operation),
        headers: { Location: `/v1/operations/${operation.token}` },
      };
    });
  },
});

async function dispatch(
  tx: Tx,
  caller: Caller,
  request: CaptureRequest,
  upload: PinnedUpload | undefined,
  { topics }: DispatchServices,
): Promise<Rows.Operation> {
  const review = await approve(tx, caller, request, upload);
  const { name, kind = "born-digital", producedAt, attributes = {}, scan, externalId = null } = request;
  const { classId, role, access } = review.terms;
  const file = { bytes: review.upload.bytes, replaces: review.replaces?.id };
  const input = { classId, role, access, ...file, name, kind, producedAt: producedAt?.slice(0, 10), attributes, scan };
  const operation =
    (await dispatchCapture(tx, topics, caller, review, input, externalId)) ??
    (await sameCapture(tx, caller, request, upload));
  if (!operation) throw externalIdTaken();
  return operation;
}

async function approve(
  tx: Tx,
  caller: Caller,
  request: CaptureRequest,
  upload: PinnedUpload | undefined,
): Promise<Review> {
  const review = await reviewCapture(tx, caller, request, upload);
  if (!review.ok) throw validationFailed(review.error);
  const { sealedAs, replaces } = review.value;
  if (replaces && !isAuthor(caller.userId, replaces.capturerId, signersOf(replaces))) {
    throw new Forbidden("Only its capturer and those who signed it can replace a document.", replaces.id);
  }
  if (replaces && replaces.status !== "active") {
    throw new Problem(
      409,
      "invalid_state",
      `Document ${replaces.register} is ${replaces.status}, so it cannot be replaced.`,
    );
  }
  if (sealedAs)
    throw new Problem(
      422,
      "already_captured",
      `This file is a sealed copy of document ${sealedAs}. Use that document.`,
    );
  return review.value;
}

/** The caller's earlier capture of these bytes under this external id. Anyone else's operation is not theirs to see. */
async function sameCapture(
  tx: Tx,
  { userId }: Caller,
  { externalId }: CaptureRequest,
  upload: PinnedUpload | undefined,
): Promise<Rows.Operation | null> {
  const holder = externalId !== undefined && upload ? await holderOfExternalId(tx, externalId) : null;
  if (holder && (holder.originalSha256 !== upload?.sha256 || holder.requesterId !== userId)) throw externalIdTaken();
  return holder;
}

const externalIdTaken = (): Problem =>
  new Problem(409, "external_id_taken", "This externalId belongs to another file, or to another user's capture.");

async function rehearse(
  caller: Caller,
  request: CaptureRequest,
  pinned: PinnedUpload | undefined,
  services: DispatchServices,
): Promise<z.infer<typeof DryRun>> {
  const { terms, upload, roles } = await services.database.withTenant(caller.tenantId, async (tx) => {
    await sameCapture(tx, caller, request, pinned);
    return approve(tx, caller, request, pinned);
  });
  const inspected = await services.inspector.inspect(upload.key);
  if (!inspected.ok) throw new Problem(422, inspected.error.code, inspected.error.detail);
  const { kind = "born-digital" } = request;
  const signers = terms.signers.map(({ user, role }) => ({
    answer: "sign" as const,
    role: role ?? roles.find((each) => each.userId === user)?.id ?? null,
  }));
  return {
    class: terms.classId,
    role: terms.role?.id ?? null,
    kind,
    access: terms.access,
    legalValue: legalValueOf(kind, signers, inspected.value.signatures),
    originalSha256: upload.sha256,
    originalPages: inspected.value.pages,
    embeddedSignatures: inspected.value.signatures,
  };
}
