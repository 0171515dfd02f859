import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { program } from "../cli/program.js";
import { freePort } from "../cli/stack/configure.js";
import { cliFor } from "./support/cli.js";
import { newPdf, signaturesOf, textOf } from "./support/pdf.js";
import { env, folderWith, lacre, newTenant, scratch, scratchFile, sql, whileDown } from "./support/stack.js";

describe("lacre seal", () => {
  const alone = cliFor(join(scratch, "home with no stack"));

  test("needs no server, seals what it can and says why it could not seal the rest", async () => {
    const folder = folderWith({ "Relatório.PDF": await newPdf(), "notes.pdf": "not one" });
    const out = join(folder, "sealed");
    const { status, stdout, stderr } = await alone.run(["seal", folder, "--out", out, "--locale", "en", "--json"]);
    expect(JSON.parse(stdout)).toMatchObject([
      { file: join(folder, "Relatório.PDF"), out: join(out, "Relatório.PDF"), error: null },
      { file: join(folder, "notes.pdf"), out: null, error: { code: "not_a_pdf" } },
    ]);
    expect([status, readdirSync(out)]).toEqual([1, ["Relatório.PDF"]]);
    expect(stderr).toContain("development certificate");
    const copy = readFileSync(join(out, "Relatório.PDF"));
    expect(signaturesOf(copy)).toMatchObject([{ valid: true, whole: true }]);
    expect(textOf(copy, 2)).toMatch(/Name Relatório[^]*in no archive/);
  });

  test("overwrites neither an original nor one copy with another", async () => {
    const original = await newPdf();
    const folder = folderWith({ "a/same.pdf": original, "b/same.pdf": await newPdf() });
    const [first, second] = ["a", "b"].map((name) => join(folder, name, "same.pdf"));
    expect(await alone.run(["seal", first, "--out", dirname(first)])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("overwrite"),
    });
    expect(await alone.run(["seal", first, second, "--out", folder])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("both"),
    });
    expect(readFileSync(first)).toEqual(original);
  });
});

describe("lacre capture", () => {
  test("takes folders, reports each file, downloads the copies, and run again sends nothing twice", async () => {
    const { slug, clerk } = await newTenant("clerk");
    const twin = await newPdf();
    const folder = folderWith({
      "a.pdf": twin,
      "b/Ofício.PDF": await newPdf(),
      "b/._x.pdf": "x",
      "c.pdf": twin,
      "d.pdf": "",
      "e.txt": "x",
    });
    const run = async () => {
      const args = [
        "capture",
        folder,
        "--access",
        "Unit",
        "--out",
        join(folder, "out"),
        "--concurrency",
        "1",
        "--json",
      ];
      const { status, stdout } = await lacre.run(args, { LACRE_API_KEY: clerk.key });
      expect(status).toBe(1);
      return JSON.parse(stdout);
    };

    const results = await run();
    expect(results.map(({ state, skipped, error }) => [state, skipped, error?.code])).toEqual([
      ["completed", false, undefined],
      ["completed", false, undefined],
      ["completed", true, undefined],
      ["failed", false, "not_a_pdf"],
    ]);
    expect(await clerk.client.document(results[1].documentId)).toMatchObject({
      name: "Ofício",
      access: { level: "unit" },
    });
    expect(textOf(readFileSync(join(folder, "out/b/Ofício.PDF")), 1)).toContain(results[1].register);
    expect(await run()).toEqual(results.map((result) => ({ ...result, skipped: !result.error })));
    expect(await sql("SELECT FROM operations WHERE tenant_id = $1", [slug])).toHaveLength(2);
  });

  test("killed while captures are under way, resumes without repeating them", async () => {
    const { slug, clerk } = await newTenant("clerk");
    const folder = folderWith(
      Object.fromEntries(await Promise.all([1, 2, 3, 4, 5].map(async (n) => [`${n}.pdf`, await newPdf()]))),
    );
    const settings = { LACRE_API_KEY: clerk.key };
    const operations = async () => (await sql("SELECT FROM operations WHERE tenant_id = $1", [slug])).length;
    const resumed = await whileDown(["workers"], async () => {
      const { child, ended } = lacre.begin(["capture", folder, "--concurrency", "3"], settings);
      await expect.poll(operations).toBe(3);
      child.kill("SIGKILL");
      await ended;
      const second = lacre.begin(["capture", folder, "--json"], settings);
      await expect.poll(operations).toBeGreaterThanOrEqual(5);
      return second;
    });
    expect(JSON.parse((await resumed.ended).stdout).map(({ state }) => state)).toEqual(Array(5).fill("completed"));
    expect(await operations()).toBe(5);
  });

  test("never sends the local stack's key to another address", async () => {
    const answer = await lacre.run(["capture", "examples/oficio.pdf"], {
      LACRE_URL: env.LACRE_URL.replace("127.0.0.1", "localhost"),
    });
    expect(answer).toMatchObject({ status: 2, stderr: expect.stringContaining("LACRE_API_KEY is not set") });
  });
});

test("a command that cannot run exits 2 with the cause, and no stack trace", async () => {
  const closed = `127.0.0.1:${await freePort([])}`;
  const sample = "examples/oficio.pdf";
  for (const [args, settings, cause] of [
    [["capture"], {}, "Name the PDFs"],
    [["capture", "absent.pdf"], {}, "absent.pdf does not exist"],
    [["capture", sample], { LACRE_URL: `http://${closed}`, LACRE_API_KEY: "x" }, "does not answer"],
    [["capture", sample], { LACRE_API_KEY: "wrong" }, "unknown or revoked"],
    [["seal", sample, "--out", scratch, "--p12", scratchFile("junk")], {}, "cannot be read as a PKCS#12"],
    [["up", "mongo"], {}, 'no service "mongo"'],
    [["serve", "everything"], {}, 'no role "everything"'],
    [
      ["serve", "relay"],
      { LACRE_DATABASE_URL: "mysql://x", LACRE_PORT: "0" },
      /LACRE_PORT must[^]*LACRE_DATABASE_URL must/,
    ],
    [["serve", "api"], {}, "already in use"],
    [["migrate"], { LACRE_DATABASE_URL: `postgresql://a:hidden@${closed}/x` }, "ECONNREFUSED"],
  ]) {
    const { status, stdout, stderr } = await lacre.run(args, settings);
    expect({ args, status, stdout }).toEqual({ args, status: 2, stdout: "" });
    expect(stderr).toMatch(cause);
    expect(stderr).not.toMatch(/^\s+at |hidden/m);
  }
});

test("every command's help has an example", () => {
  const all = (command) => [command, ...command.commands.flatMap(all)];
  for (const command of all(program)) {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(/Example:\n {2}lacre /);
  }
});
