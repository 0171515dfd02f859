import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { err, ok, type Result } from "../lib/result.js";
import { fieldName } from "./field-error.js";

export interface Mistake {
  line: number;
  message: string;
}

type Path = readonly PropertyKey[];

export interface YamlFile<Value> {
  value: Value;
  lineOf: (path: Path) => number;
}

/** Reads a file that people type, or lists its mistakes with their lines. Every scalar reaches `shape` as text. */
export function parseYamlFile<Value>(
  text: string,
  shape: z.ZodType<Value>,
  inconsistencies: (value: Value) => { path: Path; message: string }[] = () => [],
): Result<YamlFile<Value>, Mistake[]> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { schema: "failsafe", merge: true, lineCounter, prettyErrors: false });
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  // One slip of syntax makes nonsense of all that follows it, so only the first is worth reading.
  const [syntax] = document.errors;
  if (syntax) return err([{ line: lineAt(syntax.pos[0]), message: `This is not valid YAML: ${syntax.message}.` }]);

  dropEmptyValues(document);
  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    return err([{ line: 1, message: `This is not valid YAML: ${(error as Error).message}.` }]);
  }

  const parsed = shape.safeParse(data, { error: wrongType });
  const problems = parsed.success ? inconsistencies(parsed.data) : parsed.error.issues.flatMap(problemsOf);
  const lineOf = (path: Path): number => lineAt(offsetOf(document, path));
  if (parsed.success && problems.length === 0) return ok({ value: parsed.data, lineOf });
  const mistakes = problems.map(({ path, message }) => ({
    line: lineOf(path),
    message: path.length > 0 ? `${fieldName(path)}: ${message}` : message,
  }));
  return err(mistakes.toSorted((a, b) => a.line - b.line));
}

/** `roles:` with nothing after it means the same as leaving it out. */
function dropEmptyValues(document: Document): void {
  visit(document, {
    Pair(_, { value }) {
      const isEmpty =
        value === null || (isScalar(value) && value.type === "PLAIN" && /^(|~|null)$/.test(value.source ?? ""));
      return isEmpty ? visit.REMOVE : undefined;
    },
  });
}

function wrongType(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "invalid_type") return undefined;
  if (issue.input === undefined) return "This is required.";
  if (issue.expected === "array") return "Must be a list, such as [a, b].";
  return ["object", "record"].includes(issue.expected) ? "Must be a set of `key: value` pairs." : "Must be text.";
}

function problemsOf(issue: z.core.$ZodIssue): { path: Path; message: string }[] {
  if (issue.code !== "unrecognized_keys") return [issue];
  return issue.keys.map((key) => ({ path: [...issue.path, key], message: "There is no such key here." }));
}

/** Where the entry at `path` starts, or else the nearest one above it that exists. */
function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parent: unknown = path.length === 1 ? document.contents : document.getIn(path.slice(0, -1), true);
  const node: unknown = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}
