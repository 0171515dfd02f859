// Faults of kafkajs 2.2.4 that no option avoids. The version is pinned, and a test holds each repair.
import { createRequire } from "node:module";

const prototypeOf = <Shape>(path: string): Shape =>
  (createRequire(import.meta.url)(`kafkajs/src/${path}`) as { prototype: Shape }).prototype;

// It re-arms this timer even with nothing to check, so each idle connection wakes 880 times a second.
interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}
const queue = prototypeOf<RequestQueue>("network/requestQueue");
const schedule = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function (): void {
  if (this.pending.length > 0) schedule.call(this);
};

export interface FetchedPartition<Extra = unknown> {
  abortedTransactions: { producerId: string; firstOffset: string }[];
  messages: (Extra & {
    offset: string;
    isControlRecord: boolean;
    batchContext: { producerId: string; inTransaction: boolean; firstOffset: string; lastOffsetDelta: number };
  })[];
}

export interface FetchReply<Extra = unknown> {
  responses: { partitions: FetchedPartition<Extra>[] }[];
}

// It takes any key of four zero bytes, such as the integer 0, for the end of an aborted transaction, and notices only
// one such transaction beginning at each record. Either way it delivers records that were rolled back.
interface Broker {
  fetch: (this: Broker, request: unknown) => Promise<FetchReply>;
}
const broker = prototypeOf<Broker>("broker");
const { fetch } = broker;
broker.fetch = async function (request): Promise<FetchReply> {
  const reply = await fetch.call(this, request);
  for (const { partitions } of reply.responses) partitions.forEach(hideAborted);
  return reply;
};

/** Marks aborted records as control records, which nothing delivers. */
function hideAborted({ abortedTransactions, messages }: FetchedPartition): void {
  if (!abortedTransactions?.length) return;
  const ahead = abortedTransactions.splice(0).sort((a, b) => Number(b.firstOffset) - Number(a.firstOffset));
  const aborting = new Set<string | undefined>();
  for (const record of messages) {
    while (Number(ahead.at(-1)?.firstOffset) <= Number(record.offset)) aborting.add(ahead.pop()?.producerId);
    const { producerId, inTransaction } = record.batchContext;
    if (record.isControlRecord) aborting.delete(producerId);
    else if (inTransaction && aborting.has(producerId)) record.isControlRecord = true;
  }
}
