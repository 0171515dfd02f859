import type { Pool } from "pg";
import type { Database } from "./database.js";
import { listen } from "./listen.js";

/** What the library uses of a Prisma transaction. */
export interface PrismaTransaction {
  $queryRawUnsafe(sql: string, ...parameters: unknown[]): PromiseLike<unknown>;
  $executeRawUnsafe(sql: string): PromiseLike<unknown>;
}

export interface PrismaClientLike<Tx> extends PrismaTransaction {
  $transaction<Value>(work: (tx: Tx) => Promise<Value>, options: { maxWait: number; timeout: number }): Promise<Value>;
}

/** The library bounds its transactions itself, so Prisma's 2 s to get a connection and 5 s to finish are lifted. */
const PATIENCE = { maxWait: 60_000, timeout: 3_600_000 };

/**
 * For applications on Prisma. Prisma cannot LISTEN: pass the `pg` pool under its adapter, and a relay hears at once of
 * events that other processes publish, instead of at its next poll.
 */
export function prismaDatabase<Tx extends PrismaTransaction>(
  prisma: PrismaClientLike<Tx>,
  { pool }: { pool?: Pool } = {},
): Database<Tx> {
  return {
    query: async <Row>(sql: string, parameters: unknown[] = [], tx?: Tx) =>
      (await (tx ?? prisma).$queryRawUnsafe(sql, ...parameters)) as Row[],
    execute: async (script, tx) => void (await tx.$executeRawUnsafe(script)),
    transaction: (work) => prisma.$transaction(work, PATIENCE),
    listen: pool && ((channel, onNotice) => listen(pool, channel, onNotice)),
  };
}
