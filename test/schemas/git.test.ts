import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { check, field, folderOf, ID, record, write } from "../support/schemas.js";

const order = (...fields) => record("Order", ID, ...fields);
const note = (type, fallback) => field("note", type, { default: fallback });

/** Each step from one to the next is safe, and the last cannot read the first. */
const [FIRST, SECOND, THIRD] = [order(note("string", "")), order(), order(note("int", 0))];

const ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" };
const AUTHOR = ["-c", "user.name=Test", "-c", "user.email=test@example.org"];

/** A repository with one commit on main for each set of files, which are below `avro/`. */
function repository(...steps) {
  const root = folderOf({});
  const folder = join(root, "avro");
  const git = (...args) => execFileSync("git", [...AUTHOR, ...args], { cwd: root, env: ENV, stdio: "pipe" });
  const commit = (files) => {
    write(folder, files);
    git("add", "--all");
    git("commit", "--message", "Change");
    return git("rev-parse", "HEAD").toString().trim();
  };
  git("init", "--initial-branch", "main");
  const commits = steps.map(commit);
  return { root, folder, git, commit, commits, check: (files, ...args) => check(write(folder, files), ...args) };
}

test("a change is held to every earlier version, and the commit that it breaks is named", async () => {
  const repo = repository({ "order.avsc": FIRST }, { "order.avsc": SECOND });
  const { status, problems, compared } = await repo.check({ "order.avsc": THIRD }, "--against", "main");
  const against = `commit ${repo.commits[0].slice(0, 7)}`;
  expect({ status, compared, problems }).toMatchObject({
    status: 1,
    compared: 2,
    problems: [{ against }, { against }],
  });
  expect((await repo.check({}, "--against", "main", "--since", repo.commits[0])).status).toBe(1);
  expect(await repo.check({}, "--against", "main", "--since", repo.commits[1])).toMatchObject({
    status: 0,
    compared: 1,
  });
});

test("with no --against, the history of HEAD is used, so a break that was committed still fails", async () => {
  const repo = repository({ "order.avsc": FIRST }, { "order.avsc": THIRD });
  expect((await repo.check({})).found).toEqual(["order.avsc note", "order.avsc note"]);
});

test("drafts on a merged branch do not count", async () => {
  const repo = repository({ "order.avsc": SECOND });
  repo.git("switch", "--create", "draft");
  repo.commit({ "order.avsc": FIRST });
  repo.commit({ "order.avsc": THIRD });
  repo.git("switch", "main");
  repo.git("merge", "--no-ff", "--message", "Merge", "draft");
  expect(await repo.check({}, "--against", "main")).toMatchObject({ status: 0, compared: 2 });
});

test("a renamed file keeps its history, and is not taken for a deletion", async () => {
  const repo = repository({ "order.avsc": FIRST }, { "order.avsc": null, "sales/pedido ção.avsc": SECOND });
  expect((await repo.check({ "sales/pedido ção.avsc": null, "v2.avsc": SECOND })).status).toBe(0);
  expect((await repo.check({ "v2.avsc": THIRD })).found).toEqual(["v2.avsc note", "v2.avsc note"]);
});

test("a moved folder keeps its history, before and after the move is committed", async () => {
  const repo = repository({ "order.avsc": FIRST });
  repo.git("mv", "avro", "events");
  const moved = write(join(repo.root, "events"), { "order.avsc": THIRD });
  expect((await check(moved)).status).toBe(1);
  write(moved, { "order.avsc": SECOND });
  repo.commit({});
  expect((await check(write(moved, { "order.avsc": THIRD }))).status).toBe(1);
});

test("a shared type is compared as it was at each commit", async () => {
  const money = (...fields) => record("Money", ...fields);
  const repo = repository(
    { "order.avsc": order(field("total", "Money")), "money.avsc": money(note("string", "")) },
    { "money.avsc": money() },
  );
  const { found } = await repo.check({ "money.avsc": money(note("int", 0)) }, "--level", "backward");
  expect(found).toEqual(["money.avsc note", "order.avsc total.note"]);
});

test("a topic given another schema is still held to its old one, and a topic removed is refused", async () => {
  const topic = (name, schema) => `  - { name: ${name}, schema: ${schema}, owner: shop, key: id }\n`;
  const repo = repository({
    "order.avsc": FIRST,
    "catalogue.yaml": `topics:\n${topic("orders", "order.avsc")}${topic("archive", "order.avsc")}`,
  });
  const files = { "next.avsc": THIRD, "catalogue.yaml": `topics:\n${topic("orders", "next.avsc")}` };
  expect((await repo.check(files, "--level", "backward")).found).toEqual(["catalogue.yaml archive", "next.avsc note"]);
});

test("a deleted schema is refused, and one that comes back is held to its past", async () => {
  const repo = repository({ "order.avsc": FIRST, "other.avsc": record("Other", ID) });
  expect((await repo.check({ "order.avsc": null })).found).toEqual(["order.avsc (file)"]);
  repo.commit({});
  expect((await repo.check({ "order.avsc": THIRD }, "--level", "forward")).found).toEqual(["order.avsc note"]);
});

test("a commit that was not valid is passed over aloud, and those before it still count", async () => {
  const repo = repository({ "order.avsc": FIRST }, { "order.avsc": "{" });
  const { status, stderr } = await repo.check({ "order.avsc": THIRD });
  expect([status, stderr]).toEqual([1, expect.stringContaining("Not compared: order.avsc at commit")]);
});

test("a repository's first schemas pass", async () => {
  const repo = repository({ "notes.txt": "" });
  expect(await repo.check({ "order.avsc": FIRST }, "--against", "main")).toMatchObject({ status: 0, compared: 0 });
});

test("a shallow clone says what it cannot compare", async () => {
  const repo = repository({ "order.avsc": FIRST }, { "order.avsc": SECOND });
  repo.git("clone", "--depth", "1", pathToFileURL(repo.root).href, "copy");
  expect((await check(join(repo.root, "copy/avro"))).stderr).toContain("git fetch --unshallow");
});

test.each([
  ["--against", "origin/main"],
  ["--against", "--all"],
  ["--against", "main:avro"],
  ["--since", "v1"],
])("%s %s names no commit, which is exit 2", async (option, ref) => {
  const { status, stderr } = await repository({ "order.avsc": FIRST }).check({}, `${option}=${ref}`);
  expect([status, stderr]).toEqual([2, expect.stringMatching(new RegExp(`${ref} is .*a git ref`))]);
});
