import { z } from "zod";
import type { Rows, Tx } from "../../adapters/database.js";
import { signalOperation } from "../../adapters/operation-signals.js";
import { publish } from "../../adapters/topics.js";
import type { Position } from "../../domain/access.js";
import { fieldError } from "../../domain/field-error.js";
import { ANSWERS, nearestRole, type Signer, signingOutcome } from "../../domain/signing.js";
import { failOperation } from "../../records/operations/rest.js";
import { advanceOperation, inputOf, signersOf } from "../../records/operations/operations.js";
import { Id, optional, Reason, Sha256 } from "../http/fields.js";
import { Forbidden, Problem, validationFailed } from "../http/problem.js";
import { route } from "../http/route.js";
import { Operation, operationView } from "../operations/operation.js";
import type { DispatchServices } from "../services.js";
import { lockAwaiting, SIGNING_PROBLEMS } from "./awaiting.js";

export const AnswerRequest = z
  .strictObject({
    answer: z.enum(ANSWERS),
    reason: optional(
      z
        .literal("")
        .transform(() => undefined)
        .or(Reason),
      "Shown to the capturer and the other signers, and not printed.",
    ),
    role: optional(Id, "The role to sign in. Default: the one that you were asked in, or your nearest to the capture."),
    sha256: optional(Sha256, "The hash of the file that you read. The answer is refused if the capture has another."),
  })
  .meta({ id: "AnswerRequest", example: { answer: "sign" } });

const ALL_REFUSED = { code: "all_signers_refused", detail: "Everyone who was asked to sign refused." };

export const answerSignature = route({
  method: "POST",
  path: "/v1/operations/{token}/signatures",
  operationId: "answerSignature",
  tag: "Signing",
  summary: "Sign a capture, or refuse to",
  description: "The last answer starts the sealing. An answer cannot be changed.",
  action: "capture.answer",
  body: AnswerRequest,
  responses: { 200: { description: "The operation, with your answer.", schema: Operation } },
  problems: SIGNING_PROBLEMS,

  async handle({ caller: { tenantId, userId }, params, body, commit, audit }, { database, topics }: DispatchServices) {
    const reply = await commit(async (tx) => {
      const row = await lockAwaiting(tx, params.token, userId);
      const { token } = row;
      const asked = signersOf(row).find(({ user }) => user === userId);
      if (!asked) throw new Forbidden("You were not asked to sign this capture.", token);
      if (asked.answer) throw new Problem(409, "invalid_state", "You have answered already.");
      const sha256 = row.originalSha256 ?? "";
      if (body.sha256 && body.sha256 !== sha256) {
        throw validationFailed([
          fieldError("sha256", "file_mismatch", "This capture is of another file. Read it again."),
        ]);
      }

      const { answer, reason } = body;
      const role = await roleFor(tx, row, asked, body);
      const answered: Signer = { user: userId, role, answer, at: new Date().toISOString(), sha256, reason };
      const signers = signersOf(row).map((each) => (each.user === userId ? answered : each));
      await tx.operation.updateMany({ where: { token }, data: { signers: signers.map((each) => ({ ...each })) } });

      await audit(tx, token, { answer, sha256 });

      const outcome = signingOutcome(signers);
      if (outcome === "all_signers_refused") await failOperation(tx, topics, row, ALL_REFUSED);
      if (outcome === "seal") {
        await advanceOperation(tx, token, "awaiting_signatures", "processing");
        await publish(tx, topics.captureRequested, tenantId, token, { token });
      }
      return { status: 200, body: operationView(await tx.operation.findFirstOrThrow({ where: { token } })) };
    });
    signalOperation(database.pool, reply.body.token);
    return reply;
  },
});

/** Nobody signs in a role that they no longer hold. They can still refuse, so that the capture goes on. */
async function roleFor(
  tx: Tx,
  row: Rows.Operation,
  asked: Signer,
  body: z.infer<typeof AnswerRequest>,
): Promise<string | null> {
  const roles = await tx.$queryRaw<(Position & { id: string })[]>`
    SELECT id, unit_id AS "unitId", agency_id AS "agencyId" FROM active_roles WHERE user_id = ${asked.user} ORDER BY id`;
  const usual = asked.role ?? nearestRole(roles, inputOf(row).role);
  if (body.answer === "refuse") return usual;
  const role = body.role ?? usual;
  if (role === null || (roles.some(({ id }) => id === role) && role === (asked.role ?? role))) return role;
  const detail = asked.role
    ? `You were asked to sign as ${asked.role}, and can sign only in that role, while you hold it.`
    : "That is not one of your active roles.";
  throw validationFailed([fieldError("role", "role_not_allowed", detail)]);
}
