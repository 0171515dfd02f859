import { required } from "../../adapters/settings.js";
import { type Highlight, LacreClient, LacreError, type SearchQuery } from "../../lib/client/index.js";
import { Failure } from "../failure.js";
import { count, type JsonOption, note, report } from "../output.js";
import { currentSettings } from "../settings.js";

/** The shell has taken a phrase's quotes, and left it as one argument among others. */
const quoted = (word: string): string =>
  /\s/.test(word) && !/["“”]|\s-/.test(word) ? word.replace(/^(-?)(.*)$/s, '$1"$2"') : word;

export async function search(words: string[], { json, ...filters }: JsonOption & SearchQuery): Promise<void> {
  const settings = currentSettings();
  const client = new LacreClient({
    url: required(settings, "LACRE_URL"),
    apiKey: required(settings, "LACRE_API_KEY"),
    retries: 0,
  });
  const q = (words.length > 1 ? words.map(quoted) : words).join(" ");
  const results = await client.search({ ...filters, q }).catch((error: unknown) => {
    throw error instanceof LacreError ? new Failure(error.message) : error;
  });
  const blocks = results.items.map(({ register, name, status, highlights }) =>
    [`${register}  ${name}${status === "active" ? "" : ` (${status})`}`, ...highlights.flatMap(lineOf)].join("\n"),
  );
  report({ json }, results, blocks.join("\n\n"));
  note(`${count(results.total, "document")}.${results.next ? ` For more, add: --cursor ${results.next}` : ""}`);
}

function lineOf({ field, page, text, matches }: Highlight): string[] {
  const marked = matches.reduceRight(
    (all, { start, end }) => `${all.slice(0, start)}[${all.slice(start, end)}]${all.slice(end)}`,
    text,
  );
  return field === "metadata" ? [] : [`    ${page ? `p. ${page}` : field}: ${marked}`];
}
