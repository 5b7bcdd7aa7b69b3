import { EventEmitter } from "node:events";

import { Admin } from "./admin";
import type { Bytes } from "./arguments";
import { Bucket } from "./data-types/bucket";
import type { CellarError } from "./errors";
import { Updates } from "./helpers/update";
import { Http } from "./net/http";
import { Pool } from "./net/pool";
import { Caller } from "./net/retries";
import { settingsOf, type ClientOptions } from "./settings";
import { Table } from "./table";

/**
 * A pool of connections to Cellar or to HBase's Thrift 2 gateway. Make one, and share it.
 *
 * The event `error` tells of a connection that failed or could not be made. It is for logging, and needs no listener:
 * a call that cannot recover rejects.
 */
export class Client extends EventEmitter<{ error: [CellarError] }> {
  readonly admin: Admin;
  readonly #caller: Caller;
  readonly #http: Http;
  readonly #updates: Updates;

  constructor(options: ClientOptions = {}) {
    super();
    const settings = settingsOf(options);
    // On a tick of its own, so that a listener which throws leaves the pool in order.
    const pool = new Pool(settings, (error) => {
      process.nextTick(() => this.listenerCount("error") > 0 && this.emit("error", error));
    });
    this.#caller = new Caller(settings, pool);
    this.#http = new Http(settings.rpcTimeout, settings.security);
    this.#updates = new Updates(settings.rpcTimeout);
    this.admin = new Admin(this.#caller);
    pool.grow();
  }

  /** Resolves once a server has answered, and gives up as a call does. Calls need not wait for it. */
  get ready(): Promise<void> {
    const ready = this.#caller.run({
      name: "connect",
      isWrite: false,
      isSlow: false,
      attempt: () => Promise.resolve(),
    });
    // Merely looking at this, as a debugger does, must not bring the process down.
    ready.catch(() => undefined);
    return ready;
  }

  /** `name`, or `namespace:name`. This asks nothing of the server. */
  table(name: string): Table {
    return new Table(name, this.#caller, this.#updates);
  }

  /** Counters, sets, maps, registers and flags. They need Cellar. */
  bucket(name: Bytes): Bucket {
    return new Bucket(name, this.#caller, this.#http);
  }

  /** Refuses new calls, waits for those under way, and closes the connections. An idle client needs no closing. */
  async close(): Promise<void> {
    await this.#caller.close();
    this.#http.close();
  }
}
