export const OPEN_LEVELS = ["public", "organization", "unit"] as const;
export const RESTRICTED_LEVELS = ["secret", "classified"] as const;
export const LEVELS = [...OPEN_LEVELS, ...RESTRICTED_LEVELS] as const;
export const CLASSIFIED_YEARS = [5, 15, 25];

export type Level = (typeof LEVELS)[number];
export type OpenLevel = (typeof OPEN_LEVELS)[number];

export interface Access {
  level: Level;
  legalBasis?: string;
  years?: number;
}

/** Where an active role stands. */
export interface Position {
  unitId: string;
  agencyId: string;
}

/** A signed-in user. A citizen has no positions. */
export interface Reader {
  userId: string;
  positions: Position[];
}

export interface Protected {
  access: Access;
  capturedAt: Date;
  /** Null for a citizen's document. */
  position: Position | null;
  /** The capturer and those who signed hold grants too. */
  grants: { userId: string | null; unitId: string | null }[];
}

export const needsLegalBasis = (level: Level): boolean => level === "secret" || level === "classified";

/** The level in force: a classification runs out, and leaves the tenant's default. */
export function levelAt({ access, capturedAt }: Protected, tenantDefault: OpenLevel, now: Date): Level {
  if (access.level !== "classified" || access.years === undefined) return access.level;
  const end = new Date(capturedAt);
  end.setUTCFullYear(end.getUTCFullYear() + access.years);
  return now < end ? "classified" : tenantDefault;
}

/** Whether someone may read a document's content. `reader` is null for someone who has not signed in. */
export function canRead(reader: Reader | null, document: Protected, tenantDefault: OpenLevel, now: Date): boolean {
  const level = levelAt(document, tenantDefault, now);
  if (level === "public") return true;
  if (!reader) return false;
  if (document.grants.some((grant) => grant.userId === reader.userId)) return true;
  if (needsLegalBasis(level)) return false;

  return reader.positions.some(
    ({ unitId, agencyId }) =>
      document.grants.some((grant) => grant.unitId === unitId) ||
      (level === "unit" ? unitId === document.position?.unitId : agencyId === document.position?.agencyId),
  );
}
