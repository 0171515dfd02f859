import { signalOperation } from "../../adapters/operation-signals.js";
import { restOperation } from "../../records/operations/rest.js";
import { Forbidden } from "../http/problem.js";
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
  action: "capture.cancel",
  responses: { 200: { description: "The operation, cancelled.", schema: Operation } },
  problems: SIGNING_PROBLEMS,

  async handle({ caller, params, commit, audit }, { database, topics }: DispatchServices) {
    const reply = await commit(async (tx) => {
      const { token, requesterId } = await lockAwaiting(tx, params.token, caller.userId);
      if (requesterId !== caller.userId)
        throw new Forbidden("Only the capturer can cancel. You can refuse to sign.", token);
      await restOperation(tx, topics, { tenantId: caller.tenantId, token }, "awaiting_signatures", "cancelled");
      await audit(tx, token);
      return { status: 200, body: operationView(await tx.operation.findFirstOrThrow({ where: { token } })) };
    });
    signalOperation(database.pool, reply.body.token);
    return reply;
  },
});
