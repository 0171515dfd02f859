import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import type { Config } from "../home.js";
import type { Programs } from "../install/folders.js";
import type { Launch } from "../run-files.js";

export interface Place {
  config: Config;
  programs: Programs;
  /** The server's own folder, which exists and is its working directory. */
  folder: string;
}

export interface Server {
  /** Writes its configuration, and on the first run its empty data. */
  prepare(place: Place, signal?: AbortSignal): Promise<Command> | Command;
  /** Resolves if it is ready for use. */
  probe(config: Config): Promise<unknown>;
}

export type Command = Pick<Launch, "command" | "args" | "stopSignal" | "staleFiles"> & { env?: Launch["env"] };

/** Tuned to start fast and share a small machine, rather than for peak speed. */
export const JVM_OPTIONS = [
  "-XX:+UseSerialGC",
  "-XX:TieredStopAtLevel=1",
  "-XX:-UsePerfData",
  "-Djava.net.preferIPv4Stack=true",
];

export const java = ({ conda }: Programs): string => join(conda, "lib/jvm/bin/java");

export async function probeHttp(port: number, path: string): Promise<void> {
  const response = await fetch(`http://127.0.0.1:${port}${path}`, { signal: AbortSignal.timeout(5_000) });
  await response.arrayBuffer();
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
}

export async function probeTcp(port: number): Promise<void> {
  const socket = connect(port, "127.0.0.1");
  await once(socket, "connect");
  socket.destroy();
}

/** Under any other locale, Java cannot open a path that has an accent. */
export const UTF8_LOCALE = { LC_ALL: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8" };
