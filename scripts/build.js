// Generates the Prisma client and compiles into dist/, unless no source changed since the last build.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** @type {{include: string[]}} */
const { include } = JSON.parse(readFileSync("tsconfig.json", "utf8"));
const sources = [...include, "prisma/migrations"]
  .filter((folder) => existsSync(folder))
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => join(folder, file)))
  .filter((file) => /(?<!\.test)\.(ts|sql|avsc)$|catalogue\.yaml$/.test(file));

/** @type {(files: string[]) => string} */
const fingerprint = (files) =>
  files.reduce((hash, file) => hash.update(`${file} ${statSync(file).mtimeMs}\n`), createHash("sha256")).digest("hex");

/** @type {(stamp: string, inputs: string[], make: () => void) => void} */
function whenChanged(stamp, inputs, make) {
  const current = fingerprint(inputs);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === current) return;
  make();
  writeFileSync(stamp, current);
}

/** @type {(script: string, args: string[], env?: Record<string, string>) => void} */
function run(script, args, env) {
  execFileSync(process.execPath, [join("node_modules", script), ...args], {
    env: { ...process.env, ...env },
    encoding: "utf8",
  });
}

const prismaInputs = ["prisma/schema.prisma", "package-lock.json"];
whenChanged("prisma/client/.stamp", prismaInputs, () => {
  // Generating needs no schema engine, but Prisma downloads one unless it is pointed at some existing file.
  run("prisma/build/index.js", ["generate"], {
    CHECKPOINT_DISABLE: "1",
    PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
  });
});

whenChanged("dist/.stamp", [...sources, ...prismaInputs, "tsconfig.json"], () => {
  console.error("Compiling…");
  rmSync("dist", { recursive: true, force: true });
  run("typescript/bin/tsc", ["--noCheck"]);
  for (const asset of sources.filter((file) => !file.endsWith(".ts"))) cpSync(asset, join("dist", asset));
});
