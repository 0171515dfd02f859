import type { ClientBase, Pool } from "pg";
import { type Database, WorkAbandoned } from "./database.js";
import { listen } from "./listen.js";

const ignore = (): void => undefined;

/** For applications on node-postgres. A transaction is a client between BEGIN and COMMIT. */
export function pgDatabase(pool: Pool): Database<ClientBase> {
  // With no listener, an idle connection that the server closes ends the process.
  pool.on("error", ignore);
  return {
    async query<Row>(sql: string, parameters: unknown[] = [], tx?: ClientBase) {
      const { rows } = await (tx ?? pool).query(sql, parameters);
      return rows as Row[];
    },

    async execute(script, tx) {
      await tx.query(script);
    },

    async transaction(work) {
      const client = await pool.connect();
      let broken = false;
      client.on("error", ignore);
      try {
        await client.query("BEGIN ISOLATION LEVEL READ COMMITTED");
        const value = await work(client);
        // COMMIT does not fail in a transaction whose error was caught: it rolls back, and says so only here.
        const { command } = await client.query("COMMIT");
        if (command !== "COMMIT") throw new Error("A statement failed inside the transaction, so it was rolled back.");
        return value;
      } catch (error) {
        // Back in the pool, the client would run the abandoned work's next statement in somebody else's transaction.
        if (error instanceof WorkAbandoned) broken = true;
        else await client.query("ROLLBACK").catch(() => (broken = true));
        throw error;
      } finally {
        if (!broken) client.off("error", ignore);
        client.release(broken);
      }
    },

    listen: (channel, onNotice) => listen(pool, channel, onNotice),
  };
}
