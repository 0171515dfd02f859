import { readFile, stat } from "node:fs/promises";
import { type Change, type EmbeddedSignature, limits, SealPool } from "../../lib/seal/index.js";
import { Failure } from "../failure.js";
import { count, type JsonOption, localTime, report } from "../output.js";
import { currentSettings } from "../settings.js";
import { loadRoots } from "../trust.js";

/** A sealed copy is larger than its original. */
const MAX_BYTES = 2 * limits.fileBytes;

const PROBLEMS: Record<NonNullable<EmbeddedSignature["problem"]>, string> = {
  bytes_changed: "is broken: the file is not the one that was signed",
  changed_afterwards: "no longer holds: the document was changed after it",
  unreadable: "is broken: it cannot be read",
  unsupported: "cannot be checked: it uses an algorithm that Lacre does not know",
};

const CHANGES: Record<Change, string> = {
  signatures: "more signatures",
  "validation-data": "timestamps or validation data",
  metadata: "changes to metadata",
  form: "changes to form fields",
  annotations: "annotations or new fields",
  content: "changes to the pages or other content",
  unknown: "bytes that are no part of a PDF",
};

const KINDS = { signature: "Signature", seal: "Lacre seal", timestamp: "Timestamp" };
const CERTIFICATIONS = { 1: "no change", 2: "filling in and signing", 3: "filling in, signing and annotating" };

export async function verify(file: string, options: JsonOption & { trust?: string[] }): Promise<void> {
  const { trust } = options;
  const roots = trust ? loadRoots(...trust) : loadRoots(currentSettings().LACRE_TRUST_ROOTS);
  if ((await stat(file)).size > MAX_BYTES)
    throw new Failure(`${file} is over ${MAX_BYTES / 2 ** 20} MB, which is the limit.`);
  const bytes = await readFile(file);
  const pool = new SealPool({ threads: 1 });
  const result = await pool.verify(bytes, { roots }).finally(() => pool.close());

  const signatures = result.ok ? result.value.signatures : [];
  const objection = result.ok ? objectionTo(signatures, trust !== undefined) : result.error.detail;
  const trusted = lastSigner(signatures)?.trusted ?? false;
  const verdict = objection
    ? `No. ${objection}`
    : `Yes. The file is intact, and its content has not changed since it was signed.${trusted ? "" : " Who signed it is not proved: give a root with --trust."}`;
  const heading = result.ok
    ? [`${file}: ${count(result.value.pages, "page")}, ${count(signatures.length, "signature")}`]
    : [];
  const blocks = signatures.map((signature, index) => describe(signature, index + 1, bytes.length, roots.length > 0));
  report(
    options,
    { file, valid: !objection, reason: objection ?? null, trusted, signatures },
    [...heading, ...blocks, verdict].join("\n\n"),
  );
  if (objection) process.exitCode = 1;
}

/** It answers for the whole file, the earlier signatures included. */
const lastSigner = (signatures: EmbeddedSignature[]): EmbeddedSignature | undefined =>
  signatures.findLast(({ kind }) => kind !== "timestamp") ?? signatures.at(-1);

function objectionTo(signatures: EmbeddedSignature[], needsTrust: boolean): string | undefined {
  if (signatures.length === 0) return "The file has no digital signature.";
  for (const [index, { problem }] of signatures.entries())
    if (problem) return `Signature ${index + 1} ${PROBLEMS[problem]}.`;
  if (needsTrust && !lastSigner(signatures)?.trusted)
    return "The last signer's certificate does not lead to one given with --trust.";
  return undefined;
}

function describe(signature: EmbeddedSignature, number: number, fileBytes: number, hasRoots: boolean): string {
  const { kind, signer, issuer, signedAt, timestamp, trusted, problem, coveredBytes, certification, after } = signature;
  const bytes = (amount: number): string => amount.toLocaleString("en");
  const source = timestamp
    ? `stamped by ${timestamp.authority}${timestamp.trusted ? "" : " (not trusted)"}`
    : "by the signer's own clock";
  const untrusted = hasRoots
    ? "no, its certificate does not lead to a trusted root"
    : "not checked, since no root was given";
  const facts = {
    Issuer: issuer,
    Time: signedAt && `${localTime(new Date(signedAt))}, ${source}`,
    Covers:
      coveredBytes === fileBytes
        ? "the whole file"
        : coveredBytes && `the first ${bytes(coveredBytes)} of ${bytes(fileBytes)} bytes`,
    Allows: certification && CERTIFICATIONS[certification],
    "Added since":
      coveredBytes && (after.map((change) => CHANGES[change]).join("; ") || "nothing that changes the document"),
    Intact: problem ? `NO, it ${PROBLEMS[problem]}` : "yes",
    Trusted: trusted
      ? "yes (revocation is not checked)"
      : problem && problem !== "changed_afterwards"
        ? "no"
        : untrusted,
  };
  const lines = Object.entries(facts).flatMap(([label, value]) => (value ? `   ${label.padEnd(12)} ${value}` : []));
  return [`${number}. ${KINDS[kind]}: ${signer ?? "unknown"}`, ...lines].join("\n");
}
