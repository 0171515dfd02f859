export type Level = "public" | "organization" | "unit" | "secret" | "classified";
export type Kind = "born-digital" | "scan";
export type LegalValue = "original" | "authenticated-copy" | "simple-copy";
export type State = "created" | "queued" | "awaiting_signatures" | "processing" | "completed" | "failed" | "cancelled";

export interface Access {
  level: Level;
  legalBasis?: string;
  years?: number;
}

export interface Scan {
  subject?: string;
  author?: string;
  scannedAt?: string;
  scannedBy?: string;
  place?: string;
  documentType?: string;
}

export interface Upload {
  id: string;
  url: string;
  fields: Record<string, string>;
  expiresAt: string;
}

export interface CaptureRequest {
  uploadId: string;
  name: string;
  class?: string;
  role?: string;
  kind?: Kind;
  signers?: ({ user: string } | { role: string })[];
  access?: Access;
  scan?: Scan;
  replaces?: string;
  externalId?: string;
  /** `YYYY-MM-DD`. */
  producedAt?: string;
  attributes?: Record<string, string>;
}

/** A digital signature that came in the original. Its `signer` is proved only if it is both `intact` and `trusted`. */
export interface EmbeddedSignature {
  kind: "signature" | "seal" | "timestamp";
  signer: string | null;
  issuer: string | null;
  signedAt: string | null;
  timestamp: { authority: string; trusted: boolean } | null;
  intact: boolean;
  problem: "bytes_changed" | "changed_afterwards" | "unreadable" | "unsupported" | null;
  trusted: boolean;
  certification: 1 | 2 | 3 | null;
  coveredBytes: number | null;
  after: ("signatures" | "validation-data" | "metadata" | "form" | "annotations" | "content" | "unknown")[];
}

export interface AnswerRequest {
  answer: "sign" | "refuse";
  reason?: string;
  role?: string;
  /** Of the file that you read. The answer is refused if the capture has another. */
  sha256?: string;
}

export interface DryRun {
  class: string;
  role: string | null;
  kind: Kind;
  access: Access;
  legalValue: LegalValue;
  originalSha256: string;
  originalPages: number;
  embeddedSignatures: EmbeddedSignature[];
}

export interface Operation {
  token: string;
  type: "capture";
  state: State;
  history: { state: State; at: string }[];
  name: string;
  capturer: string;
  originalSha256: string;
  signers: {
    user: string;
    role: string | null;
    answer: "sign" | "refuse" | null;
    at: string | null;
    reason?: string;
  }[];
  externalId?: string;
  result?: { documentId: string; register: string };
  error?: { code: string; detail: string };
  delayed?: true;
}

export interface Document {
  id: string;
  register: string;
  name: string;
  class: string;
  kind: Kind;
  /** `pages`, `bytes` and `sha256` are the sealed copy's. */
  pages: number;
  bytes: number;
  sha256: string;
  /** Null unless `canRead`, as are `embeddedSignatures`, `attributes`, `scan` and an annulment's reason. */
  originalSha256: string | null;
  printSha256: string;
  embeddedSignatures: EmbeddedSignature[] | null;
  capturedAt: string;
  producedAt: string | null;
  capturer: { user: string; role: string | null };
  signers: { user: string; role: string | null; answer: "sign" | "refuse"; at: string }[];
  access: Access;
  legalValue: LegalValue;
  status: "active" | "replaced" | "annulled" | "disposed";
  version: number;
  replaces: string | null;
  replacedBy: string | null;
  annulment: { user: string; at: string; reason: string | null } | null;
  duplicates: string[];
  externalId: string | null;
  attributes: Record<string, string> | null;
  scan: Scan | null;
  text: { state: "pending" | "ocr" | "ready" | "unreadable"; problem?: string };
  canRead: boolean;
}

export interface Grant {
  id: string;
  user?: string;
  unit?: string;
  source: string;
  createdAt: string;
}

export interface AuditEntry {
  id: string;
  at: string;
  actor: string | null;
  action: string;
  resource: string;
  outcome: "allowed" | "denied";
  details: Record<string, unknown>;
}

export interface AuditFilter extends Paging, Partial<Pick<AuditEntry, "action" | "resource" | "outcome">> {
  actor?: string;
}

export interface Page<Item> {
  items: Item[];
  /** The next page's `cursor`, or null at the end. */
  next: string | null;
}

export interface Paging {
  limit?: number;
  cursor?: string;
}

export interface OperationFilter extends Paging {
  state?: State;
  originalSha256?: string;
}

export interface DocumentFilter extends Paging {
  externalId?: string;
  originalSha256?: string;
  capturer?: string;
  capturedAfter?: string;
}
