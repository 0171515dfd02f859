import { EventEmitter } from "node:events";
import type pg from "pg";
import { listen } from "../lib/streaming/database/listen.js";

// A signal only says "look again", and may be lost: whoever waits also polls.

const CHANNEL = "lacre_operations";

/** Call it after the commit: a NOTIFY inside a transaction makes every commit in the cluster queue for one lock. */
export function signalOperation(pool: pg.Pool, token: string): void {
  pool.query("SELECT pg_notify($1, $2)", [CHANNEL, token]).catch(() => undefined);
}

interface Watch {
  /** Resolves once the operation has been signalled since the watch began, or after `patienceMs`. */
  changed(patienceMs: number): Promise<void>;
  stop(): void;
}

/** Hears which operations changed. */
export class OperationSignals {
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly close: () => Promise<void>;

  constructor(pool: pg.Pool) {
    this.close = listen(pool, CHANNEL, (token) => this.#events.emit(`token ${token}`));
  }

  watch(token: string): Watch {
    let wake: () => void = () => undefined;
    let timer: NodeJS.Timeout | undefined;
    const woken = new Promise<void>((resolve) => (wake = resolve));
    this.#events.on(`token ${token}`, wake);
    return {
      changed(patienceMs) {
        timer = setTimeout(wake, patienceMs);
        return woken;
      },
      stop: () => {
        clearTimeout(timer);
        this.#events.off(`token ${token}`, wake);
      },
    };
  }
}
