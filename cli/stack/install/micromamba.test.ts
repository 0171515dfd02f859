import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { downloadProgram } from "./micromamba.js";

test("a download is kept, as a program, only if its checksum is the pinned one", async () => {
  const server = createServer((request, response) => response.end(request.url)).listen(0, "127.0.0.1");
  const folder = mkdtempSync(join(tmpdir(), "lacre-test-"));
  onTestFinished(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });
  await once(server, "listening");
  const [origin, path] = [`http://127.0.0.1:${server.address().port}`, join(folder, "program")];
  const pinned = createHash("sha256").update("/genuine").digest("hex");

  await expect(downloadProgram(`${origin}/altered`, pinned, path)).rejects.toThrow("checksum");
  expect(readdirSync(folder)).toEqual([]);
  await downloadProgram(`${origin}/genuine`, pinned, path);
  expect([readFileSync(path, "utf8"), statSync(path).mode & 0o100]).toEqual(["/genuine", 0o100]);
});
