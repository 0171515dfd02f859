import kafkajs from "kafkajs";
import { type LogSpan, spansOf, withAdmin } from "./admin.js";
import type { Kafka } from "./client.js";

/** For each group, the offsets that it has yet to commit. Null if one of its topics does not exist. */
export function lagsOf(kafka: Kafka, groups: { group: string; topics: string[] }[]): Promise<(number | null)[]> {
  return withAdmin(kafka, async (admin) => {
    const existing = new Set(await admin.listTopics());
    const spans = new Map<string, LogSpan[]>();
    const lags: (number | null)[] = [];
    for (const { group, topics } of groups) {
      if (!topics.every((topic) => existing.has(topic))) {
        lags.push(null);
        continue;
      }
      let lag = 0;
      for (const { topic, partitions } of await admin.fetchOffsets({ groupId: group, topics })) {
        spans.set(topic, spans.get(topic) ?? (await spansOf(admin, topic)));
        const committed = new Map(partitions.map(({ partition, offset }) => [partition, Number(offset)]));
        for (const { partition, start, end } of spans.get(topic) ?? []) {
          lag += Math.max(0, end - Math.max(start, committed.get(partition) ?? 0));
        }
      }
      lags.push(lag);
    }
    return lags;
  });
}

/** For each topic, the groups that have committed on it or are reading it now. */
export function groupsOn(kafka: Kafka, topics: string[]): Promise<Record<string, string[]>> {
  return withAdmin(kafka, async (admin) => {
    const readers = new Map(topics.map((topic) => [topic, new Set<string>()]));
    for (const { groupId, protocolType } of (await admin.listGroups()).groups) {
      if (protocolType !== "consumer" && protocolType !== "") continue;
      for (const { topic } of await admin.fetchOffsets({ groupId })) readers.get(topic)?.add(groupId);
      // A group on the protocol that Kafka 4 added cannot be described by this request. Its offsets have named it.
      const described = await admin.describeGroups([groupId]).catch(() => undefined);
      for (const { memberMetadata } of described?.groups[0]?.members ?? []) {
        if (memberMetadata.length === 0) continue;
        const subscribed = kafkajs.AssignerProtocol.MemberMetadata.decode(memberMetadata)?.topics;
        for (const topic of subscribed ?? []) readers.get(topic)?.add(groupId);
      }
    }
    return Object.fromEntries([...readers].map(([topic, groups]) => [topic, [...groups].toSorted()]));
  });
}
