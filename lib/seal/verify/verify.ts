import { X509Certificate } from "node:crypto";
import type { PDFDict } from "pdf-lib";
import { type Item, signaturesIn } from "../form.js";
import { limits } from "../limits.js";
import { Refused, tooComplex } from "../refusal.js";
import { Revision } from "../revisions/revision.js";
import { type Change, type Changes, changesBetween, isTimestamp, type Outline, outlineOf } from "./changes.js";
import { allows, type Certification, certificationOf, isLacres } from "./permissions.js";
import { type Checked, checkSignature } from "./signature.js";

export interface EmbeddedSignature extends Omit<Checked, "problem"> {
  /** A seal is a signature that says that Lacre made it. */
  kind: "signature" | "seal" | "timestamp";
  /** The bytes that it covers are as they were signed, and nothing added since has changed the document. */
  intact: boolean;
  problem: Checked["problem"] | "changed_afterwards";
  certification: Certification | null;
  /** What was done to the file after it. */
  after: Change[];
}

export interface Verification {
  pages: number;
  /** Oldest first. */
  signatures: EmbeddedSignature[];
}

interface Found {
  signature: PDFDict;
  field: Item;
  checked: Checked;
}

/** What lies between one signature's end and the next's, or the file's. */
interface Step {
  start: number;
  changes: Changes;
  bySigner: boolean;
}

/** Checks every signature of a file, and what was done to the file after each. `roots` are DER certificates. */
export function verifyRevision(revision: Revision, roots: Uint8Array[]): Verification {
  const outline = outlineOf(revision);
  const fields = signaturesIn(outline.items);
  if (fields.size > limits.signatures) throw tooComplex(`it has more than ${limits.signatures} signatures`);
  const anchors = roots.map((root) => new X509Certificate(root));
  const found = [...fields]
    .map(([signature, field]) => ({ signature, field, checked: checkSignature(revision.file, signature, anchors) }))
    .toSorted((a, b) => (a.checked.coveredBytes ?? 0) - (b.checked.coveredBytes ?? 0));
  const steps = stepsOf(outline, found);

  let level: Certification | null = null;
  const signatures = found.map(({ signature, field, checked }): EmbeddedSignature => {
    const certification = certificationOf(signature, field);
    if (certification && certification < (level ?? Infinity)) level = certification;
    const later = steps.filter(({ start }) => start >= (checked.coveredBytes ?? Infinity));
    const stands = later.every(({ changes, bySigner }) => allows(signature, field, level, changes, bySigner));
    const problem = checked.problem ?? (stands ? null : "changed_afterwards");
    return {
      kind: isTimestamp(signature) ? "timestamp" : isLacres(signature) ? "seal" : "signature",
      ...checked,
      intact: !problem,
      // A broken signature is nobody's, whoever's certificate it carries.
      trusted: checked.trusted && !checked.problem,
      problem,
      certification,
      after: [...new Set(later.flatMap(({ changes }) => [...changes.kinds]))],
    };
  });
  return { pages: outline.pages.length, signatures };
}

function stepsOf(latest: Outline, found: Found[]): Step[] {
  const { file } = latest.revision;
  const starts = [...new Set(found.flatMap(({ checked }) => checked.coveredBytes ?? []))].filter(
    (at) => at < file.length,
  );
  let [after, end]: [Outline | undefined, number] = [latest, file.length];
  return starts.toReversed().map((start) => {
    const before = outlineAt(file, start);
    const changes: Changes =
      before && after ? changesBetween(before, after) : { kinds: new Set(["content"]), fields: [] };
    // A viewer that repairs files would act on objects that no section lists.
    const { origin = 0, startxref = 0, trailing = Buffer.of() } = after?.revision ?? {};
    if (!isBlank(origin + startxref < start ? file.subarray(start, end) : trailing)) changes.kinds.add("unknown");

    const closing = found.filter(({ checked }) => checked.coveredBytes === end && !checked.problem);
    [after, end] = [before, start];
    return {
      start,
      changes,
      bySigner: closing.some(({ signature }) => !isTimestamp(signature) && !isLacres(signature)),
    };
  });
}

const isBlank = (bytes: Buffer): boolean => bytes.every((byte) => "\0\t\n\f\r ".includes(String.fromCharCode(byte)));

/** Undefined if the file up to there is not a document by itself. */
function outlineAt(file: Buffer, end: number): Outline | undefined {
  try {
    return outlineOf(new Revision(file.subarray(0, end)));
  } catch (error) {
    if (error instanceof Refused && error.refusal.code === "pdf_damaged") return undefined;
    throw error;
  }
}
