import { once, setMaxListeners } from "node:events";
import { createServer } from "node:http";
import Router from "@koa/router";
import Koa from "koa";
import { type Log, loggable } from "../../adapters/log.js";
import type { Metrics } from "../../adapters/metrics.js";
import { isOutage } from "../../adapters/outage.js";
import type { Running } from "../../lib/streaming/index.js";
import type { Services } from "../services.js";
import { Problem } from "./problem.js";
import type { Route } from "./route.js";
import { serveRoute } from "./serve-route.js";

/** Adds routes to the server. `stopping` aborts when it begins to stop. */
export type Mount = (router: Router, stopping: AbortSignal) => void;

export const mountRoutes =
  <Given extends Services>(routes: Route<Given>[], services: Given): Mount =>
  (router, stopping) => {
    for (const route of routes) {
      router.register(route.path.replace(/\{(\w+)\}/g, ":$1"), [route.method], async (ctx) => {
        const { status, body, headers = {} } = await serveRoute(route, ctx, services, stopping);
        ctx.status = status;
        ctx.set({ "Cache-Control": "no-store", ...headers });
        ctx.body = body ?? "";
      });
    }
  };

export interface ServerOptions {
  host: string;
  port: number;
  mounts: Mount[];
  /** Rejects while the process cannot do its work. */
  checkReady(): Promise<unknown>;
  metrics: Metrics;
  log: Log;
}

export async function startServer(options: ServerOptions): Promise<Running> {
  const { host, port, mounts, log } = options;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);

  const router = new Router();
  router.get("/healthz", (ctx) => (ctx.body = { status: "ok" }));
  router.get("/readyz", async (ctx) => {
    await options.checkReady().catch(() => Promise.reject(unavailable()));
    ctx.body = { status: "ready" };
  });
  router.get("/metrics", async (ctx) => {
    ctx.body = await options.metrics.registry.metrics();
    ctx.type = options.metrics.registry.contentType;
  });
  for (const mount of mounts) mount(router, stopping.signal);

  const app = new Koa();
  app.silent = true;
  app.use(async (ctx, next) => {
    ctx.set("X-Content-Type-Options", "nosniff");
    try {
      await next();
      if (ctx.body === undefined) throw unmatched(ctx);
    } catch (error) {
      const { body } = problemOf(error);
      // The route's pattern and not its path, which holds whatever the client typed.
      const fields = { method: ctx.method, route: ctx.routerPath as unknown, status: body.status, code: body.code };
      if (body.status === 500) log.error({ ...fields, error: loggable(error) }, "Request failed");
      else log.warn(fields, "Request refused");
      if (body.status === 503) ctx.set("Retry-After", "1");
      ctx.status = body.status;
      ctx.body = body;
      ctx.type = "application/problem+json";
    }
    if (stopping.signal.aborted) ctx.set("Connection", "close");
  });
  app.use(router.routes()).use(router.allowedMethods());

  const handle = app.callback();
  // Longer than clients and balancers keep an idle connection, so that it is never this end that closes one in use.
  const server = createServer({ keepAliveTimeout: 75_000, requestTimeout: 30_000 }, (request, response) => {
    void handle(request, response);
  });
  await once(server.listen(port, host), "listening");
  return {
    async stop() {
      stopping.abort();
      await once(server.close(), "close");
    },
  };
}

const unavailable = (): Problem =>
  new Problem(503, "unavailable", "A server that Lacre needs is not answering. Try again in a moment.");

function unmatched(ctx: Koa.Context): Problem {
  return ctx.status === 405 || ctx.status === 501
    ? new Problem(405, "method_not_allowed", `This route takes ${ctx.response.get("Allow") || "other methods"}.`)
    : new Problem(404, "not_found", "There is no such route. /docs lists them.");
}

function problemOf(error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (isOutage(error)) return unavailable();
  return new Problem(500, "internal_error", "Something went wrong on the server. It has been logged.");
}
