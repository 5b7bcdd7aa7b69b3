import type { Socket } from "node:net";

import { CellarError, messageOf, type ErrorCode } from "../errors";
import type { Settings } from "../settings";
import { Reader } from "../thrift/reader";
import { readReply } from "../thrift/replies";
import type { Request } from "../thrift/request";
import { Splitter, type Transport } from "../thrift/splitter";
import { Writer } from "../thrift/writer";
import { formatAddress, type Address } from "./address";
import { lossOf } from "./security";
import { HBASE_GATEWAY, type ServerInfo } from "./server-info";
import { openSocket } from "./socket";

const OUTPUT_BYTES = 2048;
const SLOW_CALL_LOAD = 1000;

interface Waiting {
  readonly request: Request<unknown>;
  readonly sequence: number;
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: CellarError) => void;
  /** Unset until it is handed to the socket. */
  sentAt: number | undefined;
  next: Waiting | undefined;
}

function loadOf(request: Request<unknown>): number {
  return request.isSlow ? SLOW_CALL_LOAD : 1;
}

/**
 * One socket, with any number of calls on it, which are answered in order. The calls of one turn of the event loop
 * leave in one write. It keeps the process alive only while a call is waiting.
 */
export class Connection {
  readonly name: string;
  server: ServerInfo = HBASE_GATEWAY;
  /** The waiting calls, with a slow one counted as many. */
  load = 0;
  unsentCount = 0;
  /** Whether the other end ever took the connection. */
  wasAccepted = false;
  /** Called once. There is a `failure` if calls were waiting. */
  onEnd?: (failure?: CellarError) => void;

  readonly #socket: Socket;
  readonly #isFramed: boolean;
  #timeoutMs: number;
  // One timer serves all calls, as the oldest always times out first.
  #timer: NodeJS.Timeout | undefined;
  #oldest: Waiting | undefined;
  #newest: Waiting | undefined;
  #firstUnsent: Waiting | undefined;
  #output: Writer | undefined;
  #sequence = 0;
  #state: "open" | "retiring" | "ended" = "open";

  constructor(address: Address, transport: Transport, settings: Settings, signal: AbortSignal) {
    this.name = formatAddress(address);
    this.#isFramed = transport === "framed";
    this.#timeoutMs = settings.connectTimeout;
    const splitter = new Splitter(transport, (buffer, offset) => this.#answer(new Reader(buffer, offset)));
    this.#socket = openSocket(address, signal, settings.security.tlsFor(address))
      .unref()
      .on("connect", () => (this.wasAccepted = true))
      .on("timeout", () => this.load === 0 && this.retire())
      .on("end", () => this.#end("CONNECTION_LOST", "the server closed the connection"))
      .on("error", (error) => this.#end(...lossOf(this.#socket, error)))
      .on("data", (chunk: Buffer) => {
        try {
          splitter.feed(chunk);
        } catch (error) {
          this.#end("CONNECTION_LOST", `a reply cannot be read: ${messageOf(error)}`);
        }
      });
  }

  /** Once the server has said what it is. An `idleMs` of 0 keeps the connection for ever. */
  settle(server: ServerInfo, timeoutMs: number, idleMs: number): void {
    this.server = server;
    this.#timeoutMs = timeoutMs;
    this.#socket.setTimeout(idleMs);
  }

  get isOpen(): boolean {
    return this.#state === "open";
  }

  /** One attempt. It fails with UNAVAILABLE if nothing was sent. */
  send<T>(request: Request<T>, token?: string): Promise<T> {
    return new Promise<unknown>((resolve, reject) => {
      if (this.#state === "ended") throw new CellarError("UNAVAILABLE", `${this.name}: the connection has ended`);
      const sequence = (this.#sequence = (this.#sequence + 1) & 0x7fffffff);
      this.#encode(request, sequence, token);
      const waiting: Waiting = { request, sequence, resolve, reject, sentAt: undefined, next: undefined };
      if (this.#newest) this.#newest.next = waiting;
      this.#newest = waiting;
      this.#oldest ??= waiting;
      this.#firstUnsent ??= waiting;
      this.load += loadOf(request);
      this.unsentCount++;
    }) as Promise<T>;
  }

  /** Ends the connection once no call is waiting. */
  retire(): void {
    if (this.#state === "open") this.#state = "retiring";
    if (this.load === 0) this.#end("CONNECTION_LOST", "retired");
  }

  #encode(request: Request<unknown>, sequence: number, token?: string): void {
    if (!this.#output) setImmediate(() => this.#flush());
    const out = (this.#output ??= new Writer(OUTPUT_BYTES));
    const start = out.length;
    if (this.#isFramed) out.rawI32(0);
    request.writeMessage(out, sequence, token);
    if (this.#isFramed) out.buffer.writeInt32BE(out.length - start - 4, start);
  }

  #flush(): void {
    if (!this.#output) return;
    const now = performance.now();
    for (let waiting = this.#firstUnsent; waiting; waiting = waiting.next) waiting.sentAt = now;
    this.#socket.write(this.#output.written());
    this.#output = this.#firstUnsent = undefined;
    this.unsentCount = 0;
    if (this.#timer) this.#timer.ref();
    else this.#watchOldest();
  }

  #watchOldest(): void {
    this.#timer = undefined;
    const sentAt = this.#oldest?.sentAt;
    if (sentAt === undefined) return;
    const leftMs = sentAt + this.#timeoutMs - performance.now();
    if (leftMs <= 0) return this.#end("TIMEOUT", `no reply in ${this.#timeoutMs} ms`);
    // By way of setImmediate, so that replies which came while the process was busy are read first.
    this.#timer = setTimeout(() => setImmediate(() => this.#watchOldest()), leftMs);
  }

  #answer(reader: Reader): void {
    const waiting = this.#oldest;
    if (waiting?.sentAt === undefined) throw new RangeError("no call asked for it");
    const outcome = readReply(reader, waiting.request, waiting.sequence, this.server !== HBASE_GATEWAY);
    this.#oldest = waiting.next;
    this.load -= loadOf(waiting.request);
    if (this.load === 0) {
      this.#newest = undefined;
      this.#timer?.unref();
      if (this.#state === "retiring") this.retire();
    }
    if (outcome instanceof CellarError) waiting.reject(outcome);
    else waiting.resolve(outcome);
  }

  #end(code: ErrorCode, reason: string): void {
    if (this.#state === "ended") return;
    this.#state = "ended";
    this.#socket.destroy();
    clearTimeout(this.#timer);
    let waiting = this.#oldest;
    this.#oldest = this.#newest = this.#firstUnsent = this.#output = undefined;
    this.load = this.unsentCount = 0;
    const message = `${this.name}: ${reason}`;
    this.onEnd?.(waiting && new CellarError(code, message));
    for (; waiting; waiting = waiting.next) {
      waiting.reject(new CellarError(waiting.sentAt === undefined && code !== "UNTRUSTED" ? "UNAVAILABLE" : code, message));
    }
  }
}
