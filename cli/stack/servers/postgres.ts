import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { runProgram } from "../run-program.js";
import { serverUser, writeServerFile } from "../unprivileged.js";
import type { Place, Server } from "./server.js";

export const postgres: Server = {
  async prepare(place, signal) {
    const data = join(place.folder, "cluster");
    if (!existsSync(data)) await initialise(place, data, signal);
    const settings = [
      "listen_addresses=127.0.0.1",
      `port=${place.config.ports.postgres}`,
      "unix_socket_directories=",
      "max_connections=300",
      "shared_buffers=256MB",
      "timezone=UTC",
      // The detail of an error quotes the row, which may hold a person's data.
      "log_error_verbosity=terse",
    ];
    return {
      command: join(place.programs.conda, "bin/postgres"),
      args: ["-D", data, ...settings.flatMap((setting) => ["-c", setting])],
      env: { LC_ALL: "C" },
      // SIGTERM would wait for every client to leave.
      stopSignal: "SIGINT",
      // After a reboot the pid in it may be some other program's. Shared memory still keeps a second server out.
      staleFiles: [join(data, "postmaster.pid")],
    };
  },

  /** Also makes the database and the services' login, which owns nothing. */
  async probe({ ports, passwords }) {
    const client = new pg.Client({
      connectionString: `postgresql://postgres:${passwords.postgresAdmin}@127.0.0.1:${ports.postgres}/postgres?sslmode=disable`,
      connectionTimeoutMillis: 5_000,
    });
    client.on("error", () => undefined);
    await client.connect();
    try {
      const lacks = async (sql: string): Promise<boolean> => (await client.query(sql)).rowCount === 0;
      if (await lacks("SELECT FROM pg_roles WHERE rolname = 'lacre'")) {
        await client.query(`CREATE ROLE lacre LOGIN PASSWORD ${pg.escapeLiteral(passwords.postgres)}`);
      }
      if (await lacks("SELECT FROM pg_database WHERE datname = 'lacre'")) await client.query("CREATE DATABASE lacre");
    } finally {
      await client.end();
    }
  },
};

async function initialise({ config, programs, folder }: Place, data: string, signal?: AbortSignal): Promise<void> {
  const draft = `${data}.new`;
  rmSync(draft, { recursive: true, force: true });
  const passwordFile = writeServerFile(join(folder, "password"), [config.passwords.postgresAdmin]);
  await runProgram(
    join(programs.conda, "bin/initdb"),
    [
      ...["-D", draft, "--username=postgres", `--pwfile=${passwordFile}`, "--auth=scram-sha-256", "--encoding=UTF8"],
      ...["--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"],
    ],
    { cwd: folder, env: { ...process.env, LC_ALL: "C" }, signal, ...serverUser },
  );
  rmSync(passwordFile);
  renameSync(draft, data);
}
