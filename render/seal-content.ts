import type { Level } from "../domain/access.js";
import type { Kind, LegalValue } from "../domain/legal-value.js";
import type { SealContent, Sheet, SheetRow } from "../lib/seal/index.js";
import { type Audience, formatTime, type Words, words } from "./words.js";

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
}

/** What a capture adds. */
export interface CaptureRecord {
  documentClass: { code: string; name: string };
  kind: Kind;
  /** `YYYY-MM-DD`. */
  producedAt?: string;
  capturer: Person;
  signers: (Person & { at: Date })[];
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
    ...(capture ? classification(capture, say) : [{ label: say.sealedAt, value: time }]),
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
      notice: facts.certificate.development ? say.developmentNotice : undefined,
      sections: [
        { heading: say.document, rows: about },
        ...(capture ? captureSections(capture, time, facts.audience) : []),
        { heading: say.integrity, rows: integrity },
      ],
      check: capture
        ? { heading: say.checkHeading, text: say.checkText, url: capture.checkUrl }
        : { heading: say.offlineHeading, text: say.offlineText },
    },
    signature: { time: facts.time, reason: say.reason(facts.register) },
  };
}

function classification({ documentClass, kind, producedAt }: CaptureRecord, say: Words): SheetRow[] {
  const [year = "", month = "", day = ""] = producedAt?.split("-") ?? [];
  return [
    { label: say.class, value: `${documentClass.code} – ${documentClass.name}` },
    ...(producedAt ? [{ label: say.producedAt, value: say.date(year, month, day) }] : []),
    { label: say.kind, value: say.kinds[kind] },
  ];
}

function captureSections(
  { capturer, signers, access }: CaptureRecord,
  time: string,
  audience: Audience,
): Sheet["sections"] {
  const say = words[audience.locale];
  const roleOf = ({ role }: Person): string => role?.join(" · ") ?? say.citizen;
  const level = say.levels[access.level];
  const signed = signers.map((signer) => ({
    label: say.signer,
    value: signer.name,
    notes: [roleOf(signer), say.signedAt(formatTime(signer.at, audience))],
  }));
  return [
    {
      heading: say.capture,
      rows: [
        { label: say.capturer, value: capturer.name, notes: [roleOf(capturer)] },
        { label: say.capturedAt, value: time },
      ],
    },
    { heading: say.signatures, rows: signed.length > 0 ? signed : [{ label: "", value: say.noSigners }] },
    {
      heading: say.access,
      rows: [
        { label: say.level, value: access.years ? `${level} ${say.forYears(access.years)}` : level },
        ...(access.legalBasis ? [{ label: say.legalBasis, value: access.legalBasis }] : []),
      ],
    },
  ];
}
