import { createReadStream } from "node:fs";
import { createRequire } from "node:module";
import type { Mount } from "../http/server.js";
import { dispatchRoutes, queryRoutes } from "../routes.js";
import { openApiDocument } from "./openapi.js";

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Lacre API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="docs"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script>SwaggerUIBundle({ url: "openapi.json", dom_id: "#docs", validatorUrl: null })</script>
</html>`;

/** The OpenAPI document of the whole API, and a page to browse it that loads nothing from elsewhere. */
export const mountDocs =
  (version: string): Mount =>
  (router) => {
    const document = openApiDocument([...dispatchRoutes, ...queryRoutes], version);
    router.get("/openapi.json", (ctx) => (ctx.body = document));
    router.get("/docs", (ctx) => (ctx.path.endsWith("/") ? ctx.redirect("../docs") : (ctx.body = PAGE)));
    for (const asset of ["swagger-ui.css", "swagger-ui-bundle.js"]) {
      const path = createRequire(import.meta.url).resolve(`swagger-ui-dist/${asset}`);
      router.get(`/docs/${asset}`, (ctx) => {
        ctx.type = asset;
        ctx.body = createReadStream(path);
      });
    }
  };
