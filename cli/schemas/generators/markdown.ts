import { stringify } from "lossless-json";
import { describe, docOf, type Named } from "../../../lib/avro/model.js";
import type { Catalogue } from "../catalogue.js";
import type { PublishedTopic } from "../folder.js";

/** What people wrote stays text, in a table's cell too. */
const plain = (text = ""): string =>
  text
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>|&~]|^[#+=-]/g, "\\$&")
    .trim();

const rows = (heads: string[], cells: string[][]): string =>
  [heads, heads.map(() => "---"), ...cells].map((row) => `| ${row.join(" | ")} |`).join("\n");

export function topicsPage({ doc, headers }: Catalogue, topics: PublishedTopic[]): string {
  const topicRows = topics.map(({ name, doc: about, schema, owner, key, groups }) => [
    `\`${name}\``,
    ...[about, describe(schema.root), owner, key, groups.join(", ")].map(plain),
  ]);
  const headerRows = Object.entries(headers).map((pair) => pair.map(plain));
  const types = new Set(topics.flatMap(({ schema }) => [...schema.names.values()].map(section)));
  const blocks = [
    "# Topics",
    plain(doc),
    rows(["Topic", "Holds", "Value", "Owner", "Key", "Read by"], topicRows),
    headerRows.length > 0 && rows(["Header", "Holds"], headerRows),
    ...types,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function section(type: Named): string {
  const body =
    type.kind === "record"
      ? rows(
          ["Field", "Type", "Default", "Meaning"],
          type.fields.map((field) => [
            `\`${field.name}\``,
            ...[describe(field.type), stringify(field.source.default), docOf(field)].map(plain),
          ]),
        )
      : type.kind === "enum"
        ? `One of ${type.symbols.map((symbol) => `\`${symbol}\``).join(", ")}.`
        : `${type.size} bytes.`;
  return [`## ${plain(type.name)}`, plain(docOf(type)), body].filter(Boolean).join("\n\n");
}
