import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import specs from "@asyncapi/specs";
import { Ajv } from "ajv";
import fc from "fast-check";
import ts from "typescript";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { avroType } from "../../lib/streaming/codecs/avro-type.js";
import { schemaPairs } from "../support/avro-pairs.js";
import { field, folderOf, ID, record, write } from "../support/schemas.js";
import { lacre } from "../support/stack.js";

const CATALOGUE = `
title: Shop
topics:
  - { name: orders, schema: order.avsc, owner: checkout, key: customer, partitions: 3, groups: [billing] }
`;

function shop(...fields) {
  const folder = folderOf({ "order.avsc": record("Order", ID, ...fields), "catalogue.yaml": CATALOGUE });
  const [types, asyncapi, docs] = ["events.ts", "asyncapi.yaml", "topics.md"].map((name) => join(folder, name));
  const args = ["schemas", "generate", folder, "--types", types, "--asyncapi", asyncapi, "--docs", docs];
  return { folder, types, asyncapi, docs, generate: (...more) => lacre.run([...args, ...more]) };
}

function typeErrors(file) {
  const program = ts.createProgram([file], { strict: true, types: ["node"], skipLibCheck: true });
  return ts.getPreEmitDiagnostics(program).map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"));
}

/** A value as TypeScript. */
const literal = (value) =>
  JSON.stringify(value, (_, each) => (each?.type === "Buffer" ? "a buffer" : each)).replaceAll('"a buffer"', "bytes");

test("--check fails while a file is missing or stale, writes nothing, and does not mind CRLF", async () => {
  const { folder, types, generate } = shop();
  expect((await generate("--check")).status).toBe(1);
  expect((await generate()).status).toBe(0);
  const checkedOut = readFileSync(types, "utf8").replaceAll("\n", "\r\n");
  writeFileSync(types, checkedOut);
  expect((await generate("--check")).status).toBe(0);

  write(folder, { "catalogue.yaml": CATALOGUE.replace("billing", "shipping") });
  const { status, stdout } = await generate("--check");
  expect([status, stdout.match(/^stale/gm)]).toEqual([1, ["stale", "stale", "stale"]]);
  expect(readFileSync(types, "utf8")).toBe(checkedOut);
});

test("a file that somebody wrote is not overwritten", async () => {
  const { docs, generate } = shop();
  writeFileSync(docs, "# Our notes");
  expect(await generate()).toMatchObject({ status: 2, stderr: expect.stringContaining("would be overwritten") });
  expect(readFileSync(docs, "utf8")).toBe("# Our notes");
});

test("the types accept what the library decodes, for 200 generated schemas, and refuse what it does not", async () => {
  const schemas = fc.sample(schemaPairs, 200).map(([text]) => text);
  const folder = folderOf(Object.fromEntries(schemas.map((text, n) => [`t${n}.avsc`, text])));
  const types = join(folder, "events.ts");
  await lacre.ok(["schemas", "generate", folder, "--types", types]);

  const uses = schemas.flatMap((text, n) => {
    const type = avroType(JSON.parse(text));
    return [0, 1].map((branch) => {
      const decoded = type.fromBuffer(type.toBuffer(sampleOf(type, branch)));
      return `export const v${n}_${branch}: Events["t${n}"] = ${literal(decoded)};`;
    });
  });
  const lines = ['import type { Events } from "./events";', "declare const bytes: Buffer;", ...uses];
  write(folder, { "use.ts": [...lines, 'export const wrong: Events["t0"] = { stranger: 1 };'].join("\n") });
  expect(typeErrors(join(folder, "use.ts"))).toEqual([expect.stringContaining("'stranger' does not exist")]);
});

/** A value that takes the given branch of each union, until it is deep enough to have to end. */
function sampleOf(type, branch, depth = 0) {
  const inner = (each) => sampleOf(each, branch, depth + 1);
  if (type.fields) return Object.fromEntries(type.fields.map((field) => [field.name, inner(field.type)]));
  if (type.itemsType) return depth > 4 ? [] : [inner(type.itemsType)];
  if (type.valuesType) return depth > 4 ? {} : { key: inner(type.valuesType) };
  if (!type.types) return type.random();
  const chosen = (depth > 4 && type.types.find(({ fields }) => !fields)) || type.types.at(-branch);
  const wrapped = type.typeName === "union:wrapped" && chosen.typeName !== "null";
  return wrapped ? { [chosen.branchName]: inner(chosen) } : inner(chosen);
}

test("the AsyncAPI documents are valid by the specification's own schema, and say what the catalogue says", async () => {
  const { asyncapi, generate } = shop(field("answer", { type: "enum", name: "Answer", symbols: ["YES", "NO"] }));
  await generate();
  const document = parse(readFileSync(asyncapi, "utf8"), { version: "1.1" });
  const definitions = { ...specs.schemas["3.0.0"].definitions };
  // Ajv has its own copy.
  delete definitions["http://json-schema.org/draft-07/schema"];
  const validate = new Ajv({ strict: false, validateFormats: false }).compile({
    ...specs.schemas["3.0.0"],
    definitions,
  });
  for (const each of [document, parse(readFileSync("docs/asyncapi.yaml", "utf8"))]) {
    expect([validate(each), validate.errors]).toEqual([true, null]);
  }
  expect(validate({ ...document, operations: { orders: { action: "shout" } } })).toBe(false);

  const { bindings, messages } = document.channels.orders;
  expect(bindings.kafka.partitions).toBe(3);
  expect(messages.value.payload.schema.fields[1].type.symbols).toEqual(["YES", "NO"]);
  expect(document.operations["orders.receive.billing"].channel).toEqual({ $ref: "#/channels/orders" });
});

test("a doc stays text in the types and on the page", async () => {
  const { types, docs, generate } = shop(field("note", "string", { doc: "a */ b | <i>c</i>\n# d" }));
  await generate();
  expect(typeErrors(types)).toEqual([]);
  expect(readFileSync(docs, "utf8")).toContain(String.raw`| a \*/ b \| \<i\>c\</i\> # d |`);
});
