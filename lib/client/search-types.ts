import type { Document, Page, Paging } from "./types.js";

export interface SearchQuery extends Paging {
  /** Words, "phrases" and -exclusions. */
  q?: string;
  class?: string;
  capturer?: string;
  signer?: string;
  status?: Document["status"];
  /** A date or a time, in ISO 8601. */
  from?: string;
  to?: string;
}

export interface Highlight {
  field: "metadata" | "attributes" | "text";
  page?: number;
  /** Plain text, never HTML. */
  text: string;
  matches: { start: number; end: number }[];
}

export interface Hit extends Pick<
  Document,
  "id" | "register" | "name" | "class" | "capturedAt" | "status" | "canRead"
> {
  matched: ("metadata" | "content")[];
  highlights: Highlight[];
}

export interface SearchResults extends Page<Hit> {
  total: number;
  facets: Record<"class" | "capturer" | "signer" | "status", { value: string; count: number }[]>;
}

export interface DocumentText {
  pages: { number: number; text: string; source: "native" | "ocr"; problem?: string }[];
}
