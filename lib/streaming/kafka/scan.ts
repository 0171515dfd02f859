import type kafkajs from "kafkajs";
import type { LogSpan } from "./admin.js";
import type { Kafka } from "./client.js";
import type { FetchedRecord } from "./membership.js";
import type { FetchReply } from "./repairs.js";

const FETCH_BYTES = 2 ** 20;
const READ_COMMITTED = 1;

export type ScannedRecord = FetchedRecord & { partition: number };

/** Reads the committed records of these spans, one partition after another. It joins no group and commits nothing. */
export async function* scan(kafka: Kafka, spans: LogSpan[]): AsyncGenerator<ScannedRecord> {
  const cluster = clusterOf(kafka);
  try {
    await cluster.connect();
    for (const { topic, partition, start, end } of spans) {
      await cluster.addTargetTopic(topic);
      const [nodeId = ""] = Object.keys(cluster.findLeaderForPartitions(topic, [partition]));
      for (let next = start, from = -1; next < end && next > from;) {
        from = next;
        const broker = await cluster.findBroker({ nodeId });
        const reply = (await broker.fetch({
          isolationLevel: READ_COMMITTED,
          maxWaitTime: 0,
          maxBytes: FETCH_BYTES,
          topics: [{ topic, partitions: [{ partition, fetchOffset: String(from), maxBytes: FETCH_BYTES }] }],
        })) as FetchReply<FetchedRecord>;
        for (const record of reply.responses[0]?.partitions[0]?.messages ?? []) {
          const offset = Number(record.offset);
          // Compaction may have removed the last records of a batch.
          next = Math.max(next, Number(record.batchContext.firstOffset) + record.batchContext.lastOffsetDelta + 1);
          if (offset >= from && offset < end && !record.isControlRecord) yield { ...record, partition };
        }
      }
    }
  } finally {
    await cluster.disconnect();
  }
}

/** kafkajs cannot read without a group, but it shows its connections to a partition assigner. */
function clusterOf(kafka: Kafka): kafkajs.Cluster {
  const found: kafkajs.Cluster[] = [];
  const assigner = ({ cluster }: { cluster: kafkajs.Cluster }): kafkajs.Assigner => {
    found.push(cluster);
    return {} as kafkajs.Assigner;
  };
  kafka.consumer({ groupId: "never-joined", allowAutoTopicCreation: false, partitionAssigners: [assigner] });
  return found[0] as kafkajs.Cluster;
}
