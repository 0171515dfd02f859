import { err, ok, type Result } from "../lib/result.js";
import { type Access, CLASSIFIED_YEARS, type Level, needsLegalBasis, type OpenLevel, type Position } from "./access.js";
import { type FieldError, fieldError } from "./field-error.js";
import type { Kind } from "./legal-value.js";

export interface SignerChoice {
  user?: string;
  role?: string;
}

/** The parts of a request that the directory must agree with. */
export interface CaptureChoices {
  class?: string;
  role?: string;
  kind?: Kind;
  scan?: Scan;
  signers?: SignerChoice[];
  access?: Partial<Access>;
}

export interface ActiveRole extends Position {
  id: string;
  userId: string;
  canCapture: boolean;
}

export interface DocumentClass {
  id: string;
  active: boolean;
  legalBases: string[];
  /** Empty means all. */
  agencies: string[];
}

/** What the directory says of the names in one request. */
export interface CaptureFacts {
  capturerId: string;
  defaultAccess: OpenLevel;
  /** The active roles of the capturer and of the users among the signers, and the signers' roles that are active. */
  roles: ActiveRole[];
  /** The active users among the signers. */
  users: string[];
  /** The class named, or else the tenant's default. */
  documentClass: DocumentClass | null;
  /** The level of the legal basis named, if it exists and is active. */
  legalBasisLevel: Level | null;
}

/** The choices with their defaults filled in. */
export interface CaptureTerms {
  classId: string;
  /** Null for a citizen. */
  role: (Position & { id: string }) | null;
  /** Each person once. A role is null until a person who was asked by name answers. */
  signers: { user: string; role: string | null }[];
  access: Access;
}

export type Scan = Partial<Record<"subject" | "author" | "scannedAt" | "scannedBy" | "place" | "documentType", string>>;

/** All that the seal stage needs to know of a request. It is kept as the operation's input. */
export interface CaptureInput extends Omit<CaptureTerms, "signers"> {
  bytes: number;
  /** The id of the document that it is a new version of. */
  replaces?: string;
  name: string;
  kind: Kind;
  producedAt?: string;
  attributes: Record<string, string>;
  scan?: Scan;
}

const NOT_A_SCAN = fieldError(
  "scan",
  "scan_not_allowed",
  "These fields describe a scan. Set `kind` to `scan`, or leave them out.",
);

/** Fills in the defaults, or lists every field that is wrong. */
export function checkCapture(choices: CaptureChoices, facts: CaptureFacts): Result<CaptureTerms, FieldError[]> {
  const role = chooseRole(choices.role, facts);
  const access: Access = { ...choices.access, level: choices.access?.level ?? facts.defaultAccess };
  const signers = choices.signers ?? [];
  const errors = [
    ...(role.ok ? [] : [role.error]),
    ...checkClass(choices.class, facts.documentClass, role.ok ? role.value : undefined),
    ...checkAccess(access, facts),
    ...(choices.kind !== "scan" && Object.keys(choices.scan ?? {}).length > 0 ? [NOT_A_SCAN] : []),
    ...signers.flatMap((signer, index) => checkSigner(signer, `signers[${index}]`, facts)),
  ];
  if (errors.length > 0 || !role.ok || !facts.documentClass) return err(errors);

  const roles = new Map<string, string | null>();
  for (const signer of signers) {
    const user = userOf(signer, facts) ?? "";
    roles.set(user, roles.get(user) ?? signer.role ?? null);
  }
  if (roles.get(facts.capturerId) === null) roles.set(facts.capturerId, role.value?.id ?? null);
  return ok({
    classId: facts.documentClass.id,
    role: role.value && { id: role.value.id, unitId: role.value.unitId, agencyId: role.value.agencyId },
    signers: Array.from(roles, ([user, signingRole]) => ({ user, role: signingRole })),
    access,
  });
}

function chooseRole(chosen: string | undefined, facts: CaptureFacts): Result<ActiveRole | null, FieldError> {
  const own = facts.roles.filter((role) => role.userId === facts.capturerId);
  if (chosen === undefined && own.length === 0) return ok(null);
  if (chosen === undefined && own.length > 1) {
    const ids = own.map((role) => role.id).join(", ");
    return err(fieldError("role", "role_required", `You have more than one active role. Choose one of: ${ids}.`));
  }
  const role = own.find(({ id }) => chosen === undefined || id === chosen);
  if (!role) return err(fieldError("role", "role_not_allowed", "That is not one of your active roles."));
  if (role.canCapture) return ok(role);
  return err(fieldError("role", "role_not_allowed", `The role ${role.id} is not allowed to capture documents.`));
}

/** `role` is undefined when it is itself in error, and then says nothing about the class. */
function checkClass(
  chosen: string | undefined,
  found: DocumentClass | null,
  role: Position | null | undefined,
): FieldError[] {
  if (!found) {
    const detail = chosen === undefined ? "There is no default class. Name one." : "No class has that code.";
    return [fieldError("class", "class_not_found", detail)];
  }
  if (!found.active) return [fieldError("class", "class_not_available", `The class ${found.id} is no longer in use.`)];
  if (role === undefined || found.agencies.length === 0 || (role && found.agencies.includes(role.agencyId))) return [];
  const detail = `The class ${found.id} is only for these agencies: ${found.agencies.join(", ")}.`;
  return [fieldError("class", "class_not_available", detail)];
}

type AccessFacts = Pick<CaptureFacts, "documentClass" | "legalBasisLevel">;

export const checkAccess = (access: Access, facts: AccessFacts): FieldError[] => [
  ...checkLegalBasis(access, facts),
  ...checkYears(access),
];

function checkLegalBasis({ level, legalBasis }: Access, { documentClass, legalBasisLevel }: AccessFacts): FieldError[] {
  const field = "access.legalBasis";
  const notAllowed = (detail: string): FieldError[] => [fieldError(field, "legal_basis_not_allowed", detail)];
  if (legalBasis === undefined) {
    if (!needsLegalBasis(level)) return [];
    return [fieldError(field, "legal_basis_required", `A ${level} document needs a legal basis.`)];
  }
  // Ignoring it would leave open a document that the person meant to restrict.
  if (!needsLegalBasis(level))
    return notAllowed(`A legal basis restricts nothing at level ${level}. Choose secret or classified.`);
  if (legalBasisLevel === null) return notAllowed("No legal basis in use has that id.");
  if (legalBasisLevel !== level)
    return notAllowed(`That legal basis is for ${legalBasisLevel} documents, not ${level} ones.`);
  if (!documentClass || documentClass.legalBases.includes(legalBasis)) return [];
  return notAllowed(`The class ${documentClass.id} does not allow that legal basis.`);
}

function checkYears({ level, years }: Access): FieldError[] {
  if (level === "classified" ? CLASSIFIED_YEARS.includes(years ?? 0) : years === undefined) return [];
  const detail =
    level === "classified" ? "A classification lasts 5, 15 or 25 years." : "Only a classified document has a term.";
  return [fieldError("access.years", "years_invalid", detail)];
}

const userOf = ({ user, role }: SignerChoice, facts: CaptureFacts): string | undefined =>
  role === undefined ? facts.users.find((id) => id === user) : facts.roles.find(({ id }) => id === role)?.userId;

function checkSigner(signer: SignerChoice, field: string, facts: CaptureFacts): FieldError[] {
  if (userOf(signer, facts) !== undefined) return [];
  const what = signer.role === undefined ? "user" : "role";
  return [fieldError(field, "signer_not_active", `That ${what} does not exist or is not active.`)];
}
