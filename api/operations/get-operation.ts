import { z } from "zod";
import { isAtRest } from "../../domain/operation.js";
import { findOperation } from "../../records/operations/operations.js";
import { notFound } from "../http/problem.js";
import { route } from "../http/route.js";
import type { QueryServices } from "../services.js";
import { Operation, operationView, withDelays } from "./operation.js";

const MAX_WAIT_SECONDS = 30;
/** The safety net for a signal that was lost. */
const POLL_MS = 1_000;

export const getOperation = route({
  method: "GET",
  path: "/v1/operations/{token}",
  operationId: "getOperation",
  tag: "Operations",
  summary: "Follow an operation",
  query: z.strictObject({
    wait: z.coerce
      .number()
      .min(0)
      .default(0)
      .describe(`Seconds to wait for it to end or to await signatures. More than ${MAX_WAIT_SECONDS} counts as that.`),
  }),
  responses: { 200: { description: "The operation as it stands.", schema: Operation } },
  problems: { 404: "`not_found`: there is none that you requested or are asked to sign" },

  async handle({ caller, params, query, signal }, { database, signals }: QueryServices) {
    const token = params.token.toLowerCase();
    const deadline = Date.now() + 1_000 * Math.min(query.wait, MAX_WAIT_SECONDS);
    for (;;) {
      // Watching starts before reading, so that a change between the two is not missed.
      const watch = signals.watch(token);
      try {
        const row = await database.withTenant(caller.tenantId, (tx) => findOperation(tx, token, caller.userId));
        if (!row) throw notFound("operation");
        const operation = operationView(row);
        if (isAtRest(operation.state) || Date.now() >= deadline || signal.aborted) {
          const [body = operation] = await withDelays(database, caller.tenantId, [operation]);
          return { status: 200, body };
        }
        await watch.changed(Math.min(POLL_MS, deadline - Date.now()));
      } finally {
        watch.stop();
      }
    }
  },
});
