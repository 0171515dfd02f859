import { heldKey } from "../../adapters/storage.js";
import { isFinished } from "../../domain/operation.js";
import { findOperation } from "../../records/operations/operations.js";
import { REDIRECT, redirectToFile } from "../documents/download.js";
import { notFound, Problem } from "../http/problem.js";
import { route } from "../http/route.js";
import { operationView } from "../operations/operation.js";
import type { QueryServices } from "../services.js";
import { SIGNING_PROBLEMS } from "./awaiting.js";

export const readCaptureFile = route({
  method: "GET",
  path: "/v1/operations/{token}/file",
  operationId: "readCaptureFile",
  tag: "Signing",
  summary: "Read the file that you are asked to sign",
  action: "capture.read",
  responses: REDIRECT,
  problems: {
    ...SIGNING_PROBLEMS,
    409: "`invalid_state`: the file is still being checked, or the capture made no document",
  },

  async handle({ caller, params, audit }, services: QueryServices) {
    const row = await services.database.withTenant(caller.tenantId, (tx) =>
      findOperation(tx, params.token, caller.userId),
    );
    if (!row) throw notFound("operation");
    const { state, result, token } = operationView(row);
    if (result) return redirectToFile(services, caller, result.documentId, "original");
    // Never the upload itself, which its ticket can still overwrite.
    if (isFinished(state) || row.uploadKey !== heldKey(caller.tenantId, token)) {
      throw new Problem(409, "invalid_state", `This capture is ${state}, and has no file to show.`);
    }
    await services.database.withTenant(caller.tenantId, (tx) => audit(tx, token));
    return { status: 302, headers: { Location: await services.storage.heldUrl(row.uploadKey, `${token}.pdf`) } };
  },
});
