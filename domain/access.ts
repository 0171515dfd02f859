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

/** When a classification runs out. No other level does. */
export function classifiedUntil({ access, capturedAt }: Protected): Date | undefined {
  if (access.level !== "classified" || access.years === undefined) return undefined;
  const end = new Date(capturedAt);
  end.setUTCFullYear(end.getUTCFullYear() + access.years);
  return end;
}

/** The level in force: a classification that has run out leaves the tenant's default. */
export function levelAt(document: Protected, tenantDefault: OpenLevel, now: Date): Level {
  const end = classifiedUntil(document);
  return end && end <= now ? tenantDefault : document.access.level;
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
