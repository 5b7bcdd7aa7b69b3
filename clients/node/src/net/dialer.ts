import { CellarError, isLockedOut, messageOf } from "../errors";
import type { Settings } from "../settings";
import type { Transport } from "../thrift/splitter";
import { formatAddress } from "./address";
import { Connection } from "./connection";
import { Discovery, type Candidate } from "./discovery";
import { askServer, HBASE_GATEWAY, logIn } from "./server-info";

// HBase's gateway drops a connection that is idle for a minute, and a write that met that would be in doubt.
const GATEWAY_IDLE_MS = 30_000;
const SUSPECT_MS = 30_000;

/** Chooses a server, and opens a connection to it. */
export class Dialer {
  readonly #discovery: Discovery;
  readonly #failedAt = new Map<string, number>();
  #transports: readonly Transport[];

  constructor(
    private readonly settings: Settings,
    private readonly signal: AbortSignal,
  ) {
    this.#discovery = new Discovery(settings, signal);
    this.#transports = settings.transports;
  }

  /** Puts the server of that name last in line for a while. */
  suspect(name: string): void {
    const now = performance.now();
    for (const [other, failedAt] of this.#failedAt) if (failedAt < now - SUSPECT_MS) this.#failedAt.delete(other);
    this.#failedAt.set(name, now);
  }

  /** Tries each server once, preferring those with the fewest of the `existing` connections. */
  async dial(existing: readonly Connection[]): Promise<Connection> {
    const failures: unknown[] = [];
    const note = (error: unknown): [] => (failures.push(error), []);
    for (const candidate of this.#inOrder(await this.#discovery.candidates().catch(note), existing)) {
      try {
        return await this.#open(candidate);
      } catch (error) {
        note(error);
        this.suspect(formatAddress(candidate.thrift));
        this.#discovery.doubt();
      }
    }
    if (failures.every(isLockedOut) && failures[0]) throw failures[0];
    throw new CellarError("UNAVAILABLE", `no server can be reached: ${failures.map(messageOf).join("; ")}`);
  }

  #inOrder(candidates: Candidate[], existing: readonly Connection[]): Candidate[] {
    const longAgo = performance.now() - SUSPECT_MS;
    const ranked = candidates.map((candidate) => {
      const name = formatAddress(candidate.thrift);
      const load = existing.filter((connection) => connection.name === name).length + Math.random();
      return { candidate, load, failedAt: Math.max(this.#failedAt.get(name) ?? longAgo, longAgo) };
    });
    return ranked.sort((a, b) => a.failedAt - b.failedAt || a.load - b.load).map(({ candidate }) => candidate);
  }

  async #open(candidate: Candidate): Promise<Connection> {
    const login = this.settings.security.loginFor(candidate.thrift);
    let failure: unknown;
    for (const transport of this.#transports) {
      const connection = new Connection(candidate.thrift, transport, this.settings, this.signal);
      try {
        if (login) await logIn(connection, login.user, login.password);
        await this.#greet(connection, candidate);
        this.#transports = [transport, ...this.#transports.filter((other) => other !== transport)];
        return connection;
      } catch (error) {
        connection.retire();
        if (isLockedOut(error)) throw error;
        failure ??= error;
        if (!connection.wasAccepted) break;
      }
    }
    throw failure;
  }

  async #greet(connection: Connection, candidate: Candidate): Promise<void> {
    const { rpcTimeout, riakHttp } = this.settings;
    const server = await askServer(connection, candidate.thrift.host);
    // An announcement outlives its server, and another may have taken the port.
    if ((candidate.clusterId ?? server.clusterId) !== server.clusterId) {
      throw new Error(`${connection.name} is not the server that was announced there`);
    }
    if (server === HBASE_GATEWAY) return connection.settle(server, rpcTimeout, GATEWAY_IDLE_MS);
    connection.settle({ ...server, riakHttp: riakHttp ?? candidate.riakHttp ?? server.riakHttp }, rpcTimeout, 0);
  }
}
