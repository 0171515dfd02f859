// How an index is made. A change here reaches a tenant with `lacre reindex`.
import type { estypes } from "@elastic/elasticsearch";
import type { Locale } from "../../domain/tenant.js";

/** A document as the index holds it. */
export interface Entry {
  id: string;
  /** Metadata: the name, the register and the external id. */
  about: string[];
  class: string;
  capturer: string;
  signers: string[];
  status: string;
  capturedAt: Date;
  /** Any one of these opens the content. */
  keys: string[];
  /** These open it too, once `classifiedUntil` has passed. */
  laterKeys: string[];
  classifiedUntil?: Date;
  attributes: string[];
  pages: { number: number; text: string }[];
}

const ALPHANUMERIC = String.raw`[\p{L}\p{M}\p{N}&&[^ºª\p{IsHan}]]`;

/** A number keeps its punctuation, to be indexed both joined and in parts. A CNPJ may begin with a letter. */
const TOKEN = [
  String.raw`\p{Alnum}{2}\.\p{Alnum}{3}\.\p{Alnum}{3}/\p{Alnum}{4}-\d\d`,
  String.raw`\d${ALPHANUMERIC}{0,99}+(?:[./,-]${ALPHANUMERIC}{1,99}+){0,8}`,
  `${ALPHANUMERIC}{1,100}+`,
  String.raw`\p{IsHan}`,
].join("|");

/**
 * Gives a singular and its plural one key, with no accents: the stock stemmers need the accents, and miss "licitacoes".
 * In order: ação and ações, bem and bens, casa and casas, valor and valores, país and países, edital and editais,
 * útil and úteis.
 */
const PORTUGUESE_PLURALS = [
  ["(?<=.)(?:oes|aos|(?<!^m)aes)$", "ao"],
  ["(?<=[a-z]{2})ns$", "m"],
  ["(?<=[a-z]{3})s$", ""],
  ["(?<=[a-z][rsz])e$", ""],
  ["(?<=[a-z]{3})s$", ""],
  ["(?<=[a-z]{2}[aeiou])l$", "i"],
  ["(?<=[a-z]{2})(?:ei|ii)$", "i"],
] as const;

function analysisFor(locale: Locale): estypes.IndicesIndexSettingsAnalysis {
  const plurals = PORTUGUESE_PLURALS.map(
    ([pattern, replacement], index) => [`plural_${index}`, { type: "pattern_replace", pattern, replacement }] as const,
  );
  const stemming = locale === "en" ? ["kstem"] : plurals.map(([name]) => name);
  const analyzer = (...first: string[]): estypes.AnalysisCustomAnalyzer => ({
    type: "custom",
    tokenizer: "words",
    filter: [...first, "joined", "lowercase", "asciifolding", ...stemming],
  });
  return {
    tokenizer: { words: { type: "pattern", pattern: TOKEN, group: 0 } },
    filter: {
      parts: { type: "pattern_capture", patterns: ["([^./,-]+)"], preserve_original: true },
      joined: { type: "pattern_replace", pattern: "[./,-]", replacement: "" },
      ...Object.fromEntries(plurals),
    },
    analyzer: { written: analyzer("parts"), typed: analyzer() },
  };
}

/** BM25 would score by how many documents have a word, secret ones too, and a cursor holds the score. */
const text = {
  type: "text",
  analyzer: "written",
  search_analyzer: "typed",
  similarity: "boolean",
  norms: false,
  index_options: "offsets",
  store: true,
} as const;

const keyword = { type: "keyword" } as const;
const key = { ...keyword, doc_values: false } as const;

export const layoutFor = (locale: Locale): Pick<estypes.IndicesCreateRequest, "settings" | "mappings"> => ({
  settings: {
    number_of_shards: 1,
    auto_expand_replicas: "0-1",
    refresh_interval: "1s",
    mapping: { nested_objects: { limit: 100_000 } },
    analysis: analysisFor(locale),
  },
  mappings: {
    dynamic: "strict",
    // Highlighting one page would parse the whole document's source.
    _source: { enabled: false },
    properties: {
      id: keyword,
      about: text,
      class: keyword,
      capturer: keyword,
      signers: keyword,
      status: keyword,
      capturedAt: { type: "date" },
      keys: key,
      laterKeys: key,
      classifiedUntil: { type: "date" },
      attributes: text,
      pages: { type: "nested", properties: { number: { type: "integer", index: false }, text } },
    },
  },
});
