import { createHash } from "node:crypto";
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { type Prisma, PrismaClient } from "../prisma/client/client.js";

export type Tx = Prisma.TransactionClient;
export type * as Rows from "../prisma/client/client.js";

/** Each has a database role, `lacre_<service>`, that can do only that service's work. */
export const SERVICES = [
  "admin",
  "dispatch",
  "extract",
  "index",
  "notify",
  "query",
  "relay",
  "scheduler",
  "seal",
] as const;
export type Service = (typeof SERVICES)[number];

export interface Database {
  prisma: PrismaClient;
  pool: pg.Pool;
  /** A transaction that sees one tenant's rows. Do slow work before opening one. */
  withTenant<Value>(tenantId: string, work: (tx: Tx) => Promise<Value>): Promise<Value>;
  close(): Promise<void>;
}

export function openDatabase(url: string, service: Service, { timeoutMs = 15_000 } = {}): Database {
  const address = new URL(url);
  // In the URL, because `pg` lets options there override those beside it. Prisma reads times as if they were in UTC.
  const options = `-c role=lacre_${service} -c timezone=UTC -c jit=off -c idle_in_transaction_session_timeout=${timeoutMs}`;
  address.searchParams.set("options", `${address.searchParams.get("options") ?? ""} ${options}`);
  const pool = new pg.Pool({
    connectionString: address.href,
    application_name: `lacre ${service}`,
    max: 10,
    idleTimeoutMillis: 300_000,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
  });
  // With no listener, an idle connection that the server closes ends the process.
  pool.on("error", () => undefined);
  const prisma = new PrismaClient({
    adapter: new PrismaPg(pool, { statementNameGenerator: ({ sql }) => createHash("sha1").update(sql).digest("hex") }),
    errorFormat: "minimal",
    transactionOptions: { maxWait: 10_000, timeout: timeoutMs },
  });
  return {
    prisma,
    pool,
    withTenant: (tenantId, work) =>
      prisma.$transaction(async (tx) => {
        await setTenant(tx, tenantId);
        return work(tx);
      }),
    async close() {
      await prisma.$disconnect();
      await pool.end();
    },
  };
}

/** Confines the rest of a transaction to one tenant. */
export async function setTenant(tx: Tx, tenantId: string): Promise<void> {
  await tx.$executeRaw`SELECT set_config('lacre.tenant', ${tenantId}, true)`;
}
