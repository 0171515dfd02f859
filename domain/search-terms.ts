import { cleanText } from "./page-text.js";

/** Each is a word, a number with its punctuation, or a phrase. */
export interface Terms {
  wanted: string[];
  unwanted: string[];
}

export const MAX_QUERY_LENGTH = 2_000;
export const MAX_TERMS = 40;

/** People type these between the words that they mean, and a name may well lack them. */
const JOINERS = new Set("a o as os e de da do das dos em na no para por the of and".split(" "));

const TERM = /(-?)(?:["“”„«»]([^"“”„«»]*)["“”„«»]?|([^\s"“”„«»]+))/g;

/** Quotes make a phrase, and a minus before a term excludes it. Nothing else is syntax. */
export function readTerms(query: string): Terms {
  const terms = [...cleanText(query.slice(0, MAX_QUERY_LENGTH)).matchAll(TERM)]
    .map(([, minus, phrase, word]) => ({ minus, text: (phrase ?? word ?? "").trim(), bare: phrase === undefined }))
    .filter(({ text }) => /[\p{L}\p{N}]/u.test(text))
    .slice(0, MAX_TERMS);
  const wanted = terms.filter(({ minus }) => !minus);
  const telling = wanted.filter(({ text, bare }) => !bare || !JOINERS.has(text.toLowerCase()));
  return {
    wanted: (telling.length > 0 ? telling : wanted).map(({ text }) => text),
    unwanted: terms.filter(({ minus }) => minus).map(({ text }) => text),
  };
}
