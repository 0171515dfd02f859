import { inline } from "../../../lib/avro/inline.js";
import { describe, docOf, isNamed } from "../../../lib/avro/model.js";
import type { Catalogue } from "../catalogue.js";
import type { PublishedTopic } from "../folder.js";

/** The newest that AsyncAPI 3 lists. */
const AVRO = "application/vnd.apache.avro;version=1.9.0";
const BINDING = { bindingVersion: "0.5.0" };

/** A channel for each topic, which its owner sends to and each of its groups receives from. */
export function asyncApi({ title, version, doc, headers }: Catalogue, topics: PublishedTopic[]): object {
  const properties = Object.entries(headers).map(([name, description]) => [name, { type: "string", description }]);
  const headersSchema =
    properties.length > 0 ? { type: "object", properties: Object.fromEntries(properties) as object } : undefined;
  return {
    asyncapi: "3.0.0",
    info: { title, version, description: doc },
    channels: Object.fromEntries(topics.map((topic) => [topic.name, channelOf(topic, headersSchema)])),
    operations: Object.fromEntries(topics.flatMap(operationsOf)),
  };
}

function channelOf({ name, doc, owner, key, partitions, schema }: PublishedTopic, headers: object | undefined): object {
  const value = {
    name: describe(schema.root),
    summary: (isNamed(schema.root) && docOf(schema.root)) || undefined,
    contentType: "application/octet-stream",
    headers,
    payload: { schemaFormat: AVRO, schema: inline(schema) },
    bindings: {
      kafka: {
        key: key ? { type: "string", description: key } : undefined,
        schemaIdLocation: "payload",
        schemaIdPayloadEncoding: "confluent",
        schemaLookupStrategy: "TopicNameStrategy",
        ...BINDING,
      },
    },
  };
  return {
    address: name,
    description: doc,
    "x-owner": owner,
    messages: { value },
    bindings: { kafka: { partitions, ...BINDING } },
  };
}

function operationsOf({ name, owner, groups }: PublishedTopic): [string, object][] {
  const channel = { $ref: `#/channels/${name}` };
  const receiving = groups.map((group): [string, object] => [
    `${name}.receive.${group}`,
    { action: "receive", channel, bindings: { kafka: { groupId: { type: "string", const: group }, ...BINDING } } },
  ]);
  return [[`${name}.send`, { action: "send", channel, summary: owner && `Sent by ${owner}.` }], ...receiving];
}
