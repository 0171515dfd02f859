import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { err, ok, type Result } from "../lib/result.js";
import { fieldName } from "./field-error.js";
import { inconsistencies, TenantFile } from "./tenant.js";

export interface Mistake {
  line: number;
  message: string;
}

type Path = readonly PropertyKey[];

/** Reads a tenant file, or lists its mistakes with their lines. */
export function parseTenantFile(text: string): Result<TenantFile, Mistake[]> {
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

  const parsed = TenantFile.safeParse(data, { error: wrongType });
  const problems = parsed.success ? inconsistencies(parsed.data) : parsed.error.issues.flatMap(problemsOf);
  if (parsed.success && problems.length === 0) return ok(parsed.data);
  const mistakes = problems.map(({ path, message }) => ({
    line: lineAt(offsetOf(document, path)),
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
  return issue.expected === "object" ? "Must be a set of `key: value` pairs." : "Must be text.";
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
