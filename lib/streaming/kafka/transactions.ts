import kafkajs from "kafkajs";
import { bytesOf } from "../headers.js";
import type { Kafka } from "./client.js";
import { hasType, type OutgoingRecord } from "./producer.js";

export type AddressedRecord = OutgoingRecord & { topic: string; partition?: number };

export interface TransactionalProducer {
  /** Writes all of the records, or none. After a failure it must not be used again. */
  send(records: AddressedRecord[]): Promise<void>;
  close(): Promise<void>;
}

/** Well below a broker's default limit for one batch. */
const SEND_BYTES = 500_000;

/** Ends any transaction that an earlier producer of this id left open, and shuts that producer out. */
export async function transactionalProducer(kafka: Kafka, transactionalId: string): Promise<TransactionalProducer> {
  const choose = kafkajs.Partitioners.DefaultPartitioner();
  const producer = kafka.producer({
    transactionalId,
    idempotent: true,
    maxInFlightRequests: 1,
    allowAutoTopicCreation: false,
    retry: { retries: 10, initialRetryTime: 20, maxRetryTime: 2_000 },
    // It notes its choice on each record, so that the reply can be checked.
    createPartitioner: () => (target) => (target.message.partition = choose(target)),
  });
  const close = (): Promise<void> => producer.disconnect();
  let transaction: kafkajs.Transaction | undefined;
  try {
    await producer.connect();
    transaction = await producer.transaction();
  } catch (error) {
    await close();
    throw error;
  }

  async function send(records: AddressedRecord[]): Promise<void> {
    const current = transaction ?? (await producer.transaction());
    transaction = undefined;
    try {
      for (const [topic, messages] of inSends(records)) {
        const written = new Set((await current.send({ topic, messages, acks: -1 })).map((reply) => reply.partition));
        if (!messages.every(({ partition = -1 }) => written.has(partition))) {
          throw new Error(`Kafka did not acknowledge every partition of ${topic}.`);
        }
      }
      await current.commit();
    } catch (error) {
      await current.abort().catch(() => undefined);
      if (!hasType(error, "INVALID_PRODUCER_EPOCH", "PRODUCER_FENCED")) throw error;
      throw new Error("Another run on this topic began, and takes over from this one.", { cause: error });
    }
  }
  return { send, close };
}

function inSends(records: AddressedRecord[]): [topic: string, records: AddressedRecord[]][] {
  const sends: [string, AddressedRecord[]][] = [];
  const open = new Map<string, { records: AddressedRecord[]; bytes: number }>();
  for (const record of records) {
    const bytes = bytesOf(record);
    let send = open.get(record.topic);
    if (!send || send.bytes + bytes > SEND_BYTES) {
      open.set(record.topic, (send = { records: [], bytes: 0 }));
      sends.push([record.topic, send.records]);
    }
    send.records.push(record);
    send.bytes += bytes;
  }
  return sends;
}
