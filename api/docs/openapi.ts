import { z } from "zod";
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from "zod-openapi";
import { ProblemBody } from "../http/problem.js";
import type { Route } from "../http/route.js";
import { IdempotencyKey, MAX_BODY_KB } from "../http/serve-route.js";

export function openApiDocument(routes: Route<never>[], version: string): object {
  const paths: ZodOpenApiPathsObject = {};
  for (const route of routes) (paths[route.path] ??= {})[route.method.toLowerCase() as "get"] = operationOf(route);
  return createDocument({
    openapi: "3.1.0",
    info: {
      title: "Lacre",
      version,
      description:
        "Seal, find and prove documents. To capture a PDF: get an upload form, send the file, capture it, and follow the operation.",
      license: { name: "Apache-2.0", identifier: "Apache-2.0" },
    },
    security: [{ bearer: [] }],
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer", description: "An API key, from `lacre key create`." },
      },
    },
    paths,
  });
}

function operationOf(route: Route<never>): ZodOpenApiOperationObject {
  const { operationId, tag, summary, description, query, body } = route;
  const names = [...route.path.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => [name, z.string()] as const);
  const idempotency = IdempotencyKey.optional().describe("For 24 hours, the same key and body get the first answer.");
  const answers = Object.entries(route.responses).map(([status, { description, schema }]) => [
    status,
    { description, content: schema && { "application/json": { schema } } },
  ]);
  const problems = [...problemsOf(route)].map(([status, description]) => [
    status,
    { description, content: { "application/problem+json": { schema: ProblemBody } } },
  ]);
  return {
    operationId,
    tags: [tag],
    summary,
    description,
    security: route.public ? [] : undefined,
    requestParams: {
      path: z.object(Object.fromEntries(names)),
      query: (query ?? z.object({})) as z.ZodObject,
      header: z.object(route.method === "POST" ? { "Idempotency-Key": idempotency } : {}),
    },
    requestBody: body && { required: true, content: { "application/json": { schema: body } } },
    responses: Object.fromEntries([...answers, ...problems]) as ZodOpenApiOperationObject["responses"],
  };
}

function problemsOf(route: Route<never>): Map<string, string> {
  const problems = new Map<string, string>();
  for (const source of [
    route.public ? {} : { 401: "`unauthenticated`", 422: "`validation_failed`" },
    !route.public && route.permission ? { 403: `\`forbidden\`: needs the \`${route.permission}\` permission` } : {},
    route.body
      ? { 400: "`malformed_json`", 413: `\`body_too_large\`: over ${MAX_BODY_KB} kB`, 415: "`unsupported_media_type`" }
      : {},
    route.method === "POST" ? { 422: "`idempotency_key_reused`" } : {},
    route.problems ?? {},
    { 503: "`unavailable`: try again" },
  ]) {
    for (const [status, text] of Object.entries<string>(source)) {
      problems.set(status, problems.has(status) ? `${problems.get(status)}; ${text}` : text);
    }
  }
  return problems;
}
