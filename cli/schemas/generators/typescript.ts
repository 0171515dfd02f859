import { stringify } from "lossless-json";
import { inline } from "../../../lib/avro/inline.js";
import { comment, Declarations, pascalCase } from "../../../lib/avro/typescript.js";
import { Failure } from "../../failure.js";
import type { PublishedTopic } from "../folder.js";

/** A module with no imports: the values' types, and for each topic what `streaming.topic` takes. */
export function topicsModule(topics: PublishedTopic[]): string {
  const declarations = new Declarations(["Events"]);
  const taken = new Map<string, string>();
  const members = topics.map(({ name, schema, partitions, groups, doc = "" }) => {
    const member = pascalCase(name).replace(/^./, (letter) => letter.toLowerCase());
    if (taken.has(member)) throw new Failure(`The topics ${taken.get(member)} and ${name} would both be ${member}.`, 1);
    taken.set(member, name);
    const options = stringify({ name, partitions, groups, schema: inline(schema) }, null, 2) ?? "";
    return {
      type: `${comment(doc, "  ")}  ${member}: ${declarations.add(schema)};\n`,
      options: `  ${member}: ${options.replaceAll("\n", "\n  ")},\n`,
    };
  });
  return `${declarations.text}
/** The value of each topic. */
export interface Events {
${members.map(({ type }) => type).join("")}}

export const catalogue: Record<keyof Events, { name: string; partitions?: number; groups: string[]; schema: object | string }> = {
${members.map(({ options }) => options).join("")}};
`;
}
