// `canRead`, turned into keys that an index can match: a reader may read a document if they have a key in common.
import {
  classifiedUntil,
  type Level,
  needsLegalBasis,
  OPEN_LEVELS,
  type OpenLevel,
  type Protected,
  type Reader,
} from "./access.js";

const EVERYONE = "public";

function keysAt(level: Level, { position, grants }: Protected): string[] {
  if (level === "public") return [EVERYONE];
  const users = grants.flatMap(({ userId }) => (userId === null ? [] : `user:${userId}`));
  if (needsLegalBasis(level)) return users;
  const units = grants.flatMap(({ unitId }) => (unitId === null ? [] : `unit:${unitId}`));
  if (!position) return [...users, ...units];
  return [...users, ...units, level === "unit" ? `unit:${position.unitId}` : `agency:${position.agencyId}`];
}

const under = (tenantDefault: OpenLevel, keys: string[]): string[] => keys.map((key) => `${tenantDefault} ${key}`);

/** `laterKeys` count once a classification has run out. The default may change by then, so each possible one has its own. */
export function keysOfDocument(document: Protected): { keys: string[]; laterKeys: string[]; classifiedUntil?: Date } {
  const until = classifiedUntil(document);
  return {
    keys: keysAt(document.access.level, document),
    laterKeys: until ? OPEN_LEVELS.flatMap((level) => under(level, keysAt(level, document))) : [],
    classifiedUntil: until,
  };
}

export function keysOfReader(reader: Reader | null, tenantDefault: OpenLevel): { keys: string[]; laterKeys: string[] } {
  const positions = reader?.positions.flatMap(({ unitId, agencyId }) => [`unit:${unitId}`, `agency:${agencyId}`]);
  const keys = [EVERYONE, ...(reader ? [`user:${reader.userId}`] : []), ...(positions ?? [])];
  return { keys, laterKeys: under(tenantDefault, keys) };
}
