import type { Level } from "../domain/access.js";
import type { Scan } from "../domain/capture.js";
import type { Kind, LegalValue } from "../domain/legal-value.js";
import type { EmbeddedSignature, SealContent, Sheet, SheetRow } from "../lib/seal/index.js";
import { embeddedNotices, embeddedSections } from "./embedded.js";
import { type Audience, formatDate, formatTime, words } from "./words.js";

export interface Person {
  name: string;
  /** Title, unit and agency. Null for a citizen. */
  role: string[] | null;
}

/** What every sealed file says, with or without a server. */
export interface SealFacts {
  audience: Audience;
  issuer: string;
  register: string;
  name: string;
  legalValue: LegalValue;
  time: Date;
  originalSha256: string;
  certificate: { holder: string; development: boolean };
  /** The signatures that the original came with. */
  embedded: EmbeddedSignature[];
}

/** What a capture adds. */
export interface CaptureRecord {
  documentClass: { code: string; name: string };
  kind: Kind;
  /** `YYYY-MM-DD`. */
  producedAt?: string;
  scan?: Scan;
  /** A register. */
  replaces?: string;
  capturer: Person;
  signers: (Person & { signed: boolean; at: Date })[];
  access: { level: Level; legalBasis?: string; years?: number };
  checkUrl: string;
}

/** The words of the stamp, the metadata page and the signature. With no `capture`, they say that no archive holds the file. */
export function sealContent(facts: SealFacts, capture?: CaptureRecord): SealContent {
  const say = words[facts.audience.locale];
  const time = formatTime(facts.time, facts.audience);
  const legalValue = say.legalValues[facts.legalValue];
  const about: SheetRow[] = [
    { label: say.name, value: facts.name },
    ...(capture ? classification(capture, facts.audience) : [{ label: say.sealedAt, value: time }]),
    { label: say.legalValue, value: legalValue },
  ];
  const integrity: SheetRow[] = [
    { label: say.originalSha256, value: facts.originalSha256 },
    { label: say.certificate, value: facts.certificate.holder },
  ];
  return {
    stamp: { text: `${facts.register} · ${legalValue} · ${time} ·`, pageWord: say.page },
    sheet: {
      issuer: facts.issuer,
      title: say.sheetTitle,
      reference: { label: say.register, value: facts.register },
      notices: [
        ...embeddedNotices(facts.embedded, facts.audience),
        ...(facts.certificate.development ? [say.developmentNotice] : []),
      ],
      sections: [
        { heading: say.document, rows: about },
        ...(capture ? captureSections(capture, time, facts) : embeddedSections(facts.embedded, facts.audience)),
        { heading: say.integrity, rows: integrity },
      ],
      check: capture
        ? { heading: say.checkHeading, text: say.checkText, url: capture.checkUrl }
        : { heading: say.offlineHeading, text: say.offlineText },
    },
    signature: { time: facts.time, reason: say.reason(facts.register) },
  };
}

function classification({ documentClass, kind, producedAt, replaces }: CaptureRecord, audience: Audience): SheetRow[] {
  const say = words[audience.locale];
  return [
    { label: say.class, value: `${documentClass.code} – ${documentClass.name}` },
    ...(producedAt ? [{ label: say.producedAt, value: formatDate(producedAt, audience) }] : []),
    { label: say.kind, value: say.kinds[kind] },
    ...(replaces ? [{ label: say.replaces, value: replaces }] : []),
  ];
}

function scanSections(scan: Scan, audience: Audience): Sheet["sections"] {
  const { heading, fields } = words[audience.locale].scan;
  const values = { ...scan, scannedAt: scan.scannedAt && formatDate(scan.scannedAt, audience) };
  const rows = Object.entries(fields).map(([field, label]) => ({ label, value: values[field as keyof Scan] ?? "" }));
  const given = rows.filter(({ value }) => value);
  return given.length > 0 ? [{ heading, rows: given }] : [];
}

function captureSections(
  { capturer, signers, access, scan = {} }: CaptureRecord,
  time: string,
  { audience, originalSha256, embedded }: SealFacts,
): Sheet["sections"] {
  const say = words[audience.locale];
  const roleOf = ({ role }: Person): string => role?.join(" · ") ?? say.citizen;
  const level = say.levels[access.level];
  const signed = signers.map((signer) => ({
    label: signer.signed ? say.signer : say.refuser,
    value: signer.name,
    notes: [
      roleOf(signer),
      ...(signer.signed
        ? [say.signedAt(formatTime(signer.at, audience)), `SHA-256 ${originalSha256}`]
        : [say.refusedAt(formatTime(signer.at, audience))]),
    ],
  }));
  const nobody = { label: "", value: embedded.length > 0 ? say.noSignersHere : say.noSigners };
  return [
    ...scanSections(scan, audience),
    {
      heading: say.capture,
      rows: [
        { label: say.capturer, value: capturer.name, notes: [roleOf(capturer)] },
        { label: say.capturedAt, value: time },
      ],
    },
    { heading: say.signatures, rows: signed.length > 0 ? signed : [nobody] },
    ...embeddedSections(embedded, audience),
    {
      heading: say.access,
      rows: [
        { label: say.level, value: access.years ? `${level} ${say.forYears(access.years)}` : level },
        ...(access.legalBasis ? [{ label: say.legalBasis, value: access.legalBasis }] : []),
      ],
    },
  ];
}
