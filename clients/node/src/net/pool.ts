import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { CellarError, isLockedOut } from "../errors";
import type { Settings } from "../settings";
import { backoffMs } from "./backoff";
import type { Connection } from "./connection";
import { Dialer } from "./dialer";
import { HBASE_GATEWAY } from "./server-info";

// Calls made together share a connection, and so a system call and a sync. More than this many go to several, so that
// the server can work on some while the client works on others.
const CALLS_TOGETHER_MAX = 32;

/** The connections of one client. It opens another whenever all are busy, up to the pool's size. */
export class Pool {
  readonly #ending = new AbortController();
  readonly #dialer: Dialer;
  #connections: Connection[] = [];
  #dialing: Promise<void> | undefined;
  #failedDials = 0;
  #nextDialAt = 0;
  #filling: Connection | undefined;
  #isPatient = true;

  /** `report` is told of trouble that calls may yet recover from. */
  constructor(
    private readonly settings: Settings,
    private readonly report: (error: CellarError) => void,
  ) {
    setMaxListeners(0, this.#ending.signal);
    this.#dialer = new Dialer(settings, this.#ending.signal);
  }

  /** A connection for one call, if any is open. Other calls are not put behind a slow one if that can be helped. */
  pick(isSlow: boolean): Connection | undefined {
    const filling = this.#filling;
    if (!isSlow && filling?.isOpen && filling.unsentCount > 0 && filling.unsentCount < CALLS_TOGETHER_MAX)
      return filling;
    let best: Connection | undefined;
    for (const connection of this.#connections) {
      if (connection.isOpen && (!best || connection.load < best.load)) best = connection;
    }
    if (best?.load) this.grow();
    // HBase's gateway gains nothing from a crowd on one connection: it carries them out one by one.
    this.#filling = isSlow || best?.server === HBASE_GATEWAY ? undefined : best;
    return best;
  }

  /**
   * Waits for a connection. A server that is restarting costs a call none of its retries: this gives up only once both
   * `rpcTimeout` and `maxRetries` are spent, or at `latest`.
   */
  async acquire(isSlow: boolean, latest = Infinity): Promise<Connection> {
    const earliest = performance.now() + this.settings.rpcTimeout;
    for (let failures = 0; ;) {
      const connection = this.pick(isSlow);
      if (connection) return connection;
      try {
        await this.#dial();
      } catch (error) {
        if (!this.#isPatient) throw new CellarError("CLOSED", "the client was closed", { cause: error });
        if (isLockedOut(error)) throw error;
        const now = performance.now();
        if ((++failures > this.settings.maxRetries && now >= earliest) || now >= latest) throw error;
      }
    }
  }

  /** Starts to open another connection, if there is room. */
  grow(): void {
    if (this.#dialing || this.#connections.length >= this.settings.poolSize) return;
    if (performance.now() >= this.#nextDialAt) this.#dial().catch(() => undefined);
  }

  /** Lets the calls on a server's connections finish, and sends no more there. */
  retireServer(name: string): void {
    this.#dialer.suspect(name);
    for (const connection of this.#connections) if (connection.name === name) connection.retire();
  }

  /** From now on, nothing waits for a server that is away. */
  losePatience(): void {
    this.#isPatient = false;
  }

  close(): void {
    this.losePatience();
    for (const connection of this.#connections) connection.onEnd = undefined;
    this.#connections = [];
    this.#ending.abort();
  }

  /** All who wait share one attempt. */
  #dial(): Promise<void> {
    return (this.#dialing ??= this.#addConnection().finally(() => (this.#dialing = undefined)));
  }

  async #addConnection(): Promise<void> {
    const { signal } = this.#ending;
    const pauseMs = this.#nextDialAt - performance.now();
    if (pauseMs > 0) await sleep(pauseMs, undefined, { signal });
    try {
      const connection = await this.#dialer.dial(this.#connections);
      if (!connection.isOpen) throw new CellarError("UNAVAILABLE", `${connection.name} closed the connection`);
      connection.onEnd = (failure) => this.#remove(connection, failure);
      this.#connections.push(connection);
      this.#failedDials = 0;
    } catch (error) {
      this.#nextDialAt = performance.now() + backoffMs(++this.#failedDials);
      if (!signal.aborted) this.report(error as CellarError);
      throw error;
    }
  }

  #remove(ended: Connection, failure?: CellarError): void {
    this.#connections = this.#connections.filter((connection) => connection !== ended);
    if (!failure) return;
    // If the server hangs or its machine is gone, its idle connections would each cost a call another attempt.
    this.retireServer(ended.name);
    this.report(failure);
  }
}
