import { signalOperation } from "../../adapters/operation-signals.js";
import { advanceOperation } from "../../records/operations/operations.js";
import { Problem } from "../http/problem.js";
import { route } from "../http/route.js";
import { Operation, operationView } from "../operations/operation.js";
import type { DispatchServices } from "../services.js";
import { lockAwaiting, SIGNING_PROBLEMS } from "./awaiting.js";

export const cancelCapture = route({
  method: "POST",
  path: "/v1/operations/{token}/cancel",
  operationId: "cancelCapture",
  tag: "Signing",
  summary: "Cancel your capture while it awaits signatures",
  responses: { 200: { description: "The operation, cancelled.", schema: Operation } },
  problems: SIGNING_PROBLEMS,

  async handle({ caller, params, commit }, { database }: DispatchServices) {
    const reply = await commit(async (tx) => {
      const { token, requesterId } = await lockAwaiting(tx, params.token, caller.userId);
      if (requesterId !== caller.userId)
        throw new Problem(403, "forbidden", "Only the capturer can cancel. You can refuse to sign.");
      await advanceOperation(tx, token, "awaiting_signatures", "cancelled");
      return { status: 200, body: operationView(await tx.operation.findFirstOrThrow({ where: { token } })) };
    });
    signalOperation(database.pool, reply.body.token);
    return reply;
  },
});
