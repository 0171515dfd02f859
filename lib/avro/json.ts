import { printParseErrorCode, visit } from "jsonc-parser";
import { Fault, type Site, WHOLE_FILE } from "./fault.js";

export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

export interface JsonFile {
  value: Json;
  /** Where each object and array starts. */
  sites: Map<Json, Site>;
  repeatedKeys: Fault[];
}

export const MAX_NESTING = 500;

export const isObject = (value: Json | undefined): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const SLIPS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'this is not a value. Text needs straight double quotes (")',
  PropertyNameExpected: "a key in double quotes is expected. Is there a comma too many?",
  ValueExpected: "a value is expected. Is there a comma too many, or is the file empty?",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing before this",
  CloseBraceExpected: "a } is missing",
  CloseBracketExpected: "a ] is missing",
  EndOfFileExpected: "there is more after the schema's end",
  UnexpectedEndOfString: "a closing quote is missing",
  UnexpectedEndOfComment: "a comment is not closed",
  InvalidEscapeCharacter: "a backslash must be written twice",
  InvalidCharacter: "text cannot hold a tab or another control character",
};

/** Comments are allowed, as by Apache Avro's own parser. A whole number that a double cannot hold is a bigint. */
export function readJson(file: string, text: string): JsonFile {
  const read: JsonFile = { value: null, sites: new Map(), repeatedKeys: [] };
  const open: (Json[] | JsonObject)[] = [];
  let key = "";
  const siteAt = (line: number, column: number): Site => ({ file, line: line + 1, column: column + 1 });

  function add(value: Json): void {
    const parent = open.at(-1);
    if (!parent) read.value = value;
    else if (Array.isArray(parent)) parent.push(value);
    else if (key === "__proto__") Object.defineProperty(parent, key, { value, enumerable: true, configurable: true });
    else parent[key] = value;
  }

  function begin(value: Json[] | JsonObject, site: Site): void {
    add(value);
    read.sites.set(value, site);
    if (open.push(value) > MAX_NESTING) {
      throw new Fault(site, WHOLE_FILE, `It is nested more than ${MAX_NESTING} levels deep, which is the limit.`);
    }
  }

  const end = (): void => void open.pop();

  visit(text, {
    onObjectBegin: (_offset, _length, line, column) => begin({}, siteAt(line, column)),
    onArrayBegin: (_offset, _length, line, column) => begin([], siteAt(line, column)),
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty(name, _offset, _length, line, column) {
      key = name;
      if (Object.hasOwn(open.at(-1) ?? {}, key)) {
        read.repeatedKeys.push(new Fault(siteAt(line, column), WHOLE_FILE, `"${key}" is given twice. Keep one.`));
      }
    },
    onLiteralValue(value: Json, offset, length) {
      const digits = typeof value === "number" && !Number.isSafeInteger(value) && text.slice(offset, offset + length);
      add(digits && /^-?\d{1,30}$/.test(digits) ? BigInt(digits) : value);
    },
    onError(code, _offset, _length, line, column) {
      const site = siteAt(line, column);
      const slip = SLIPS[printParseErrorCode(code)] ?? "a number or an escape is malformed";
      const message = `This is not valid JSON at line ${site.line}, column ${site.column}: ${slip}`;
      throw new Fault(site, WHOLE_FILE, message.replace(/(?<!\?)$/, "."));
    },
  });
  return read;
}
