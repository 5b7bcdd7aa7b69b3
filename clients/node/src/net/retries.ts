import { setTimeout as sleep } from "node:timers/promises";

import { CellarError, hasCode, isTransient, leavesDoubt, OutcomeUnknownError } from "../errors";
import type { Settings } from "../settings";
import { backoffMs } from "./backoff";
import type { Connection } from "./connection";
import type { Pool } from "./pool";
import { Tokens, type Token } from "./tokens";

const WITHOUT_FEATURE = {
  "bounded-increments": "this server cannot bound an increment, so none was sent; use update() with HBase",
  "data-types": "this server does not serve the data types, which need Cellar with --riak-http",
};
export type Feature = keyof typeof WITHOUT_FEATURE;

/** Something to ask of a server, over Thrift or beside it. */
export interface Call<T> {
  readonly name: string;
  readonly isWrite: boolean;
  /** For a write that can carry a token: its table, or true if Cellar's own tables hold it. */
  readonly table?: string | true;
  readonly needs?: Feature;
  readonly isSlow: boolean;
  attempt(connection: Connection, token?: string): Promise<T>;
}

/**
 * The retry rules. A read is repeated freely, and a write if it has a token or certainly did nothing. Once an attempt
 * at a write may have been applied, only the server's answer to it ends the doubt: every failure is "outcome unknown".
 */
export class Caller {
  #running = 0;
  #closed: Promise<void> | undefined;
  #onIdle: (() => void) | undefined;

  constructor(
    readonly settings: Settings,
    private readonly pool: Pool,
    private readonly tokens = new Tokens(),
  ) {}

  /** All attempts go to one cluster: `clusterId`, or else the first one's. */
  async run<T>(call: Call<T>, clusterId?: string): Promise<T> {
    const { table } = call;
    let token: Token | undefined;
    let doubt: CellarError | undefined;
    this.#enter();
    try {
      for (let attempts = 1; ; attempts++) {
        const latest = doubt && token ? token.usableUntil : Infinity;
        const connection = this.pool.pick(call.isSlow) ?? (await this.pool.acquire(call.isSlow, latest));
        const { server } = connection;
        if ((clusterId ??= server.clusterId) !== server.clusterId) {
          throw new CellarError("CLUSTER_CHANGED", `${connection.name} holds other data than the call began with`);
        }
        if (call.needs && !server.features.includes(call.needs)) {
          throw new CellarError("UNSUPPORTED", WITHOUT_FEATURE[call.needs]);
        }
        if (doubt && performance.now() >= latest) throw doubt;
        try {
          if (table !== undefined && !token) {
            const areTaken = table === true || this.tokens.areTakenBy(table, connection);
            if (areTaken === true || (await areTaken)) token = this.tokens.make(server);
          }
          return await call.attempt(connection, token?.text);
        } catch (error) {
          if (call.isWrite && leavesDoubt(error)) doubt = error as CellarError;
          // The server's clock was set, or this machine slept.
          const isMistimed = hasCode(error, "CLOCK_JUMPED");
          // A new connection reads the clock again, and prefers another server.
          if (isMistimed || hasCode(error, "TIMEOUT")) this.pool.retireServer(connection.name);
          if (isMistimed && !doubt) token = undefined;
          else if (!isTransient(error) || (doubt && !token)) throw error;
          if (attempts > this.settings.maxRetries) throw error;
        }
        await sleep(backoffMs(attempts));
      }
    } catch (error) {
      // In case the refusal was of the token.
      if (typeof table === "string" && hasCode(error, "REFUSED")) this.tokens.forget(table);
      throw doubt ? new OutcomeUnknownError(call.name, error) : error;
    } finally {
      this.#leave();
    }
  }

  /** Calls that are one to the user, so closing waits for them all. `work` makes them by the caller it is given. */
  async asOne<T>(work: (caller: Caller) => Promise<T>): Promise<T> {
    this.#enter();
    try {
      return await work(new Caller(this.settings, this.pool, this.tokens));
    } finally {
      this.#leave();
    }
  }

  /** Refuses new calls, and lets those that have begun finish while a server is there. */
  close(): Promise<void> {
    this.pool.losePatience();
    return (this.#closed ??= new Promise<void>((resolve) => {
      this.#onIdle = resolve;
      if (this.#running === 0) resolve();
    }).then(() => this.pool.close()));
  }

  #enter(): void {
    if (this.#closed) throw new CellarError("CLOSED", "the client was closed");
    this.#running++;
  }

  #leave(): void {
    if (--this.#running === 0) this.#onIdle?.();
  }
}
