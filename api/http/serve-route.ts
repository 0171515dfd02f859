import { bodyParser } from "@koa/bodyparser";
import type { RouterContext } from "@koa/router";
import { z } from "zod";
import type { FieldError } from "../../domain/field-error.js";
import { audit, auditDenial } from "../../records/audit/audit.js";
import { authenticate, type Caller } from "../../records/directory/keys.js";
import type { Services } from "../services.js";
import { answerOnce } from "./idempotency.js";
import { Forbidden, Problem, validationFailed } from "./problem.js";
import type { PrivateRoute, Reply, Request, Route } from "./route.js";
import { validate, wellFormedFields } from "./validate.js";

export const MAX_BODY_KB = 256;

export const IdempotencyKey = z.string().regex(/^[\x20-\x7e]{1,255}$/, "Must be 1 to 255 printable ASCII characters.");

const NO_QUERY = z.strictObject({});
const parseJson = bodyParser({
  enableTypes: ["json"],
  jsonLimit: `${MAX_BODY_KB}kb`,
  jsonStrict: false,
  encoding: "utf-8",
});

/** Authenticates, validates and runs one request. */
export async function serveRoute<Given extends Services>(
  route: Route<Given>,
  ctx: RouterContext,
  services: Given,
  stopping: AbortSignal,
): Promise<Reply> {
  if (route.public) return route.handle({ params: ctx.params, query: queryOf(route, ctx) }, services);

  const caller = await callerOf(ctx, services);
  try {
    return await serveCaller(route, ctx, caller, services, stopping);
  } catch (error) {
    // In a transaction of its own, since the request's was rolled back.
    if (error instanceof Forbidden)
      await services.database.withTenant(caller.tenantId, (tx) =>
        auditDenial(tx, caller, actionOf(route), error.resource),
      );
    throw error;
  }
}

const actionOf = ({ action, operationId }: PrivateRoute<never>): string => action ?? operationId;

async function serveCaller<Given extends Services>(
  route: PrivateRoute<Given>,
  ctx: RouterContext,
  caller: Caller,
  services: Given,
  stopping: AbortSignal,
): Promise<Reply> {
  const { params } = ctx;
  if (route.permission && !caller.permissions.includes(route.permission)) {
    throw new Forbidden(`This needs the ${route.permission} permission.`, route.path);
  }
  const query = queryOf(route, ctx);
  const body = await bodyOf(route, ctx, caller, services);
  const handle = (commit: Request["commit"]): Promise<Reply> =>
    route.handle(
      {
        caller,
        params,
        query,
        body,
        commit,
        audit: (tx, resource, details) => audit(tx, caller, actionOf(route), resource, details),
        get signal() {
          return abandonment(ctx, stopping);
        },
      },
      services,
    );

  const key = ctx.headers["idempotency-key"];
  if (route.method !== "POST" || key === undefined || (query as { dryRun?: boolean }).dryRun) {
    return handle((work) => services.database.withTenant(caller.tenantId, work));
  }
  const checked = validate(z.object({ "Idempotency-Key": IdempotencyKey }), { "Idempotency-Key": key });
  if (!checked.ok) throw validationFailed(checked.error);
  const path = route.path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(params[name] ?? ""));
  return answerOnce(services.database, { caller, path, key: checked.value["Idempotency-Key"], body }, handle);
}

async function callerOf(ctx: RouterContext, { database }: Services): Promise<Caller> {
  const key = /^Bearer +(\S+)$/i.exec(ctx.get("Authorization"))?.[1];
  const caller = key && (await authenticate(database, key));
  if (caller) return caller;
  ctx.set("WWW-Authenticate", "Bearer");
  const detail = key
    ? "The key is unknown or revoked, or its user is not active."
    : "Send `Authorization: Bearer <API key>`.";
  throw new Problem(401, "unauthenticated", detail);
}

function queryOf<Given>(route: Route<Given>, ctx: RouterContext): unknown {
  // Links that people follow pick up tracking parameters, so a public route ignores what it does not know.
  const query = validate(route.query ?? (route.public ? z.object({}) : NO_QUERY), ctx.query);
  if (query.ok) return query.value;
  throw validationFailed(query.error);
}

async function bodyOf<Given>(
  route: PrivateRoute<Given>,
  ctx: RouterContext,
  caller: Caller,
  services: Given,
): Promise<unknown> {
  if (!route.body) return undefined;
  const input = await readJson(ctx);
  const body = validate(route.body, input);
  if (body.ok) return body.value;

  const topOf = ({ field }: FieldError): string | undefined => field.split(/[.[]/)[0];
  const malformed = new Set(body.error.map(topOf));
  const others = malformed.has("body")
    ? []
    : await route.review?.(wellFormedFields(route.body, input), caller, services);
  throw validationFailed([...body.error, ...(others ?? []).filter((error) => !malformed.has(topOf(error)))]);
}

async function readJson(ctx: RouterContext): Promise<unknown> {
  if (ctx.is("json") === false) {
    throw new Problem(415, "unsupported_media_type", "Send the body as JSON, with `Content-Type: application/json`.");
  }
  try {
    await parseJson(ctx, () => Promise.resolve());
    return ctx.request.body;
  } catch (error) {
    if ((error as { status?: number }).status !== 413)
      throw new Problem(400, "malformed_json", "The body is not valid JSON.");
    throw new Problem(
      413,
      "body_too_large",
      `The body is over ${MAX_BODY_KB} kB. Files go to an upload's URL, not here.`,
    );
  }
}

function abandonment(ctx: RouterContext, stopping: AbortSignal): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => {
    stopping.removeEventListener("abort", abort);
    controller.abort();
  };
  stopping.addEventListener("abort", abort);
  ctx.res.once("close", abort);
  if (stopping.aborted || ctx.res.closed) abort();
  return controller.signal;
}
