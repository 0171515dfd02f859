import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check, field, folderOf, ID, record, write } from "../support/schemas.js";
import { lacre, scratch } from "../support/stack.js";

const order = (...fields) => record("Order", ID, ...fields);
const status = (symbols, more = {}) => field("status", { type: "enum", name: "Status", symbols, ...more });
const decimal = (precision, scale) => field("total", { type: "bytes", logicalType: "decimal", precision, scale });
const time = (logicalType) => field("at", { type: "long", logicalType });
const items = (price) => field("items", { type: "array", items: record("Item", field("price", price)) });
const tree = (label) => record("Node", field("label", label), field("children", { type: "array", items: "Node" }));
const hash = (size) => field("hash", { type: "fixed", name: "Hash", size });

const change = (old, next, ...args) =>
  check(folderOf({ "order.avsc": next }), "--against", folderOf({ "order.avsc": old }), "--no-rules", ...args);

const [NEW, OLD] = ["new readers", "old readers"];

describe("a change", () => {
  test.each([
    ["a field added with a default", order(), order(field("note", ["null", "string"], { default: null }))],
    ["a field with a default removed", order(field("note", "string", { default: "" })), order()],
    ["fields in another order", record("Order", ID, hash(4)), record("Order", hash(4), ID)],
    [
      "a symbol added to an enum with a default",
      ...[["A"], ["A", "B"]].map((all) => order(status(all, { default: "A" }))),
    ],
    ["a doc reworded", order(), record("Order", { ...ID, doc: "Another." })],
  ])("passes: %s", async (_, old, next) => {
    expect(await change(old, next)).toMatchObject({
      status: 0,
      compared: 1,
      subjects: [{ file: "order.avsc", compatible: true, problems: [] }],
    });
  });

  test.each([
    ["a field added with no default", order(), order(field("note", "string")), "note", [NEW], /Give it a "default"/],
    ["a field with no default removed", order(field("note", "string")), order(), "note", [OLD], /Keep the field/],
    ["a promotion", order(items("int")), order(items("long")), "items[].price", [OLD], /from int to long\. Keep/],
    ["a narrowing", order(items("long")), order(items("int")), "items[].price", [NEW], /from long to int\. Keep/],
    ["a recursive type's field", tree("string"), tree("int"), "label", [NEW, OLD], /from string to int/],
    ["a field made optional", order(field("n", "int")), order(field("n", ["null", "int"])), "n", [OLD], /allows null/],
    ["a symbol added", order(status(["A"])), order(status(["A", "B"])), "status", [OLD], /gained B/],
    ["a symbol removed", order(status(["A", "B"])), order(status(["A"])), "status", [NEW], /lost B\. Put that back/],
    ["a fixed's size", order(hash(16)), order(hash(32)), "hash", [NEW, OLD], /from 16 to 32/],
    ["a logical type", order(time("timestamp-millis")), order(time("timestamp-micros")), "at", [NEW, OLD], /meaning/],
    [
      "a logical type dropped",
      order(time("timestamp-millis")),
      order(field("at", "long")),
      "at",
      [NEW, OLD],
      /logical/,
    ],
    ["a decimal's scale", order(decimal(9, 2)), order(decimal(9, 3)), "total", [NEW, OLD], /scale changed from 2 to 3/],
    ["a decimal's precision", order(decimal(9, 2)), order(decimal(5, 2)), "total", [NEW], /would not fit/],
    ["a namespace", order(), { ...order(), namespace: "store" }, "Order", [NEW, OLD], /from shop.Order to store.Order/],
  ])("is refused, with the path, who breaks and the fix: %s", async (_, old, next, path, readers, reason) => {
    const { status, problems, subjects } = await change(old, next);
    expect([status, subjects[0].compatible]).toEqual([1, false]);
    expect(problems).toMatchObject(readers.map((breaks) => ({ path, breaks, reason: expect.stringMatching(reason) })));
    for (const { breaks, reason } of problems) expect(reason.toLowerCase()).toMatch(new RegExp(`^${breaks} cannot`));
  });

  test("of a field's name is told which alias would help, and the alias passes at the backward level only", async () => {
    const old = order(field("note", "string"));
    const { problems } = await change(old, order(field("remark", "string")), "--level", "backward");
    expect(problems[0].reason).toContain('"aliases": ["note"]');
    const aliased = order(field("remark", "string", { aliases: ["note"] }));
    expect((await change(old, aliased, "--level", "BACKWARD")).status).toBe(0);
    expect((await change(old, aliased, "--level", "forward")).found).toEqual(["order.avsc note"]);
  });

  test("to a type that files share is refused in each of them", async () => {
    const files = (amount) => ({
      "common/money.avsc": record("Money", field("amount", amount)),
      "order.avsc": order(field("total", "Money")),
      "refund.avsc": { ...record("Refund", field("lines", { type: "map", values: "shop.Money" })), namespace: "bank" },
    });
    const { found } = await check(folderOf(files("int")), "--against", folderOf(files("long")));
    expect(found).toEqual(["common/money.avsc amount", "order.avsc total.amount", "refund.avsc lines{}.amount"]);
  });

  test("that deletes a schema is refused until the schema is retired", async () => {
    const old = folderOf({ "order.avsc": order(), "refund.avsc": record("Refund", ID) });
    const now = folderOf({ "order.avsc": order() });
    expect(await check(now, "--against", old, "--no-rules")).toMatchObject({
      status: 1,
      found: ["refund.avsc (file)"],
    });
    write(now, { "catalogue.yaml": "retired: [refund.avsc]" });
    expect((await check(now, "--against", old)).status).toBe(0);
  });
});

describe("what is printed", () => {
  const folders = () => [folderOf({ "a,b.avsc": order(items("int")) }), folderOf({ "a,b.avsc": order(items("long")) })];

  test("begins with the field's place in the file", async () => {
    const [now, old] = folders();
    const { stdout } = await lacre.run(["schemas", "check", now, "--against", old]);
    const [, line] = /a,b\.avsc:(\d+):\d+ {2}items\[\]\.price/.exec(stdout);
    expect(
      readFileSync(join(now, "a,b.avsc"), "utf8")
        .split("\n")
        .slice(line - 1, +line + 1)
        .join(),
    ).toContain("price");
    expect(stdout).toMatch(/1 schema, compared at level full with 1 earlier version in .*: 1 problem\.\n$/);
  });

  test("for GitHub is one annotation a problem, with a path from the workspace", async () => {
    const [now, old] = folders();
    const args = ["schemas", "check", now, "--against", old, "--format", "github"];
    const { status, stdout } = await lacre.run(args, { GITHUB_WORKSPACE: scratch });
    expect(status).toBe(1);
    expect(stdout.match(/^::.*/gm)).toEqual([
      expect.stringMatching(
        /^::error file=schemas-\w+\/a%2Cb\.avsc,line=\d+,col=\d+,title=[^:,]+::.*New readers cannot/,
      ),
    ]);
  });

  test("cannot be made into another workflow command by a schema's text", async () => {
    const now = folderOf({ "order.avsc": order(field("x\n::stop-commands::y", "int")) });
    const { status, stdout } = await lacre.run(["schemas", "check", now, "--format", "github"]);
    expect([status, stdout.match(/^::[\w-]+/gm)]).toEqual([1, ["::error"]]);
  });
});

describe("the house rules", () => {
  const catalogue = "topics:\n  - name: orders\n    schema: order.avsc\n    owner: shop\n    key: id\n";
  const topicWithout = (key) => ({ "catalogue.yaml": catalogue.replace(new RegExp(` +${key}.*\n`), "") });

  test.each([
    ["doc", { "order.avsc": order({ name: "note", type: "string", doc: " " }) }, "order.avsc note"],
    ["enum-default", { "order.avsc": order(status(["A"])) }, "order.avsc status"],
    ["bytes", { "order.avsc": order(field("pdf", ["null", "bytes"])) }, "order.avsc pdf"],
    ["personal-data", { "order.avsc": order(field("cpf", "string", { pii: true })) }, "order.avsc cpf"],
    ["personal-data", { "order.avsc": order(field("cpf", "string", { "confluent:tags": ["PII"] })) }, "order.avsc cpf"],
    ["catalogue", topicWithout("schema"), "catalogue.yaml orders"],
    ["catalogue", topicWithout("owner"), "catalogue.yaml orders"],
    ["catalogue", topicWithout("key"), "catalogue.yaml orders"],
    ["catalogue", { "catalogue.yaml": catalogue.replace("order.avsc", "oder.avsc") }, "catalogue.yaml orders"],
  ])("refuse a break of %s, unless that rule or all are turned off", async (rule, files, place) => {
    const folder = folderOf({ "order.avsc": order(), "catalogue.yaml": catalogue, ...files });
    const other = rule === "doc" ? "bytes" : "doc";
    expect(await check(folder, "--skip-rule", other)).toMatchObject({
      status: 1,
      found: [place],
      problems: [{ rule }],
    });
    expect((await check(folder, "--skip-rule", rule)).status).toBe(0);
    expect((await check(folder, "--no-rules")).status).toBe(0);
  });

  test("let through a decimal, and a field marked as not personal", async () => {
    const folder = folderOf({ "order.avsc": order(decimal(9, 2), field("sku", "string", { pii: false })) });
    expect((await check(folder)).status).toBe(0);
  });
});

describe("bad input", () => {
  const text = JSON.stringify(order(field("note", "string")), null, 2);

  test.each([
    ["a missing comma", text.replace('"note",', '"note"'), 13, /comma/i],
    ["an empty file", "", 1, /./],
    ["a misspelt type", text.replace('"note",\n      "type": "string"', '"note",\n      "type": "strng"'), 11, /strng/],
    ["a field twice", text.replace('"note"', '"id"'), 11, /id appears twice/],
    ["a key twice", text.replace('"note",', '"note", "type": "int",'), 13, /"type" is given twice/],
    ["a default of the wrong type", text.replace('"note",', '"note", "default": 1,'), 11, /default/],
    ["a name that Avro forbids", text.replace('"note"', '"descrição"'), 11, /not a valid Avro name/],
    ["another encoding", Buffer.from(text.replace("The note", "Anotação"), "latin1"), 1, /not in UTF-8/],
    ["nesting past the limit", "[".repeat(100_000), 1, /more than 500 levels/],
    ["a size past the limit", text + " ".repeat(8 * 2 ** 20), 1, /over 8 MB/],
  ])("is named with its file and line, and the other files are still checked: %s", async (_, bad, line, reason) => {
    const { status, subjects } = await check(folderOf({ "bad.avsc": bad, "good.avsc": record("Good", ID) }));
    expect(status).toBe(1);
    expect(subjects).toMatchObject([
      {
        file: "bad.avsc",
        compatible: false,
        problems: [{ line, rule: "invalid", reason: expect.stringMatching(reason) }],
      },
      { file: "good.avsc", compatible: true },
    ]);
  });

  test("a BOM and CRLF change nothing, not even the place", async () => {
    const old = folderOf({ "order.avsc": order() });
    const saved = (clean) => `\uFEFF${clean.replaceAll("\n", "\r\n")}`;
    const catalogue = "topics:\n  - name: orders\n    schema: order.avsc\n    owner: shop\n";
    const clean = await check(folderOf({ "order.avsc": text, "catalogue.yaml": catalogue }), "--against", old);
    expect(clean.problems).toHaveLength(2);
    const files = { "order.avsc": saved(text), "catalogue.yaml": saved(catalogue) };
    expect(await check(folderOf(files), "--against", old)).toEqual(clean);
  });

  test("a mistake in the catalogue is named with its line, even with the rules off", async () => {
    const folder = folderOf({ "order.avsc": order(), "catalogue.yaml": "topics:\n  - name: orders\n    onwer: x\n" });
    expect((await check(folder, "--no-rules")).problems).toMatchObject([
      { file: "catalogue.yaml", line: 3, reason: expect.stringContaining("onwer") },
    ]);
  });

  const good = () => folderOf({ "order.avsc": order() });

  test.each([
    ["a folder with no schemas", () => [folderOf({ "notes.txt": "" })], /no \.avsc file/],
    ["a folder that is not there", () => [join(scratch, "nowhere")], /nowhere/],
    ["an earlier folder with no schemas", () => [good(), "--against", folderOf({})], /no \.avsc file/],
    ["an earlier folder that is not there", () => [good(), "--against", "nowhere"], /neither a folder nor a git ref/],
    [
      "an earlier schema that is not JSON",
      () => [good(), "--against", folderOf({ "order.avsc": "{" })],
      /order.avsc:1/,
    ],
    ["an empty --against", () => [good(), "--against", ""], /It is empty/],
    ["an unknown level", () => [good(), "--level", "none"], /backward, forward, full/],
    ["an unknown rule", () => [good(), "--skip-rule", "docs"], /enum-default/],
  ])("is exit 2, never a pass: %s", async (_, args, message) => {
    expect(await check(...args())).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });
});
