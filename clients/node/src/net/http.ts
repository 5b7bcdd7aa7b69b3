import { Agent, request } from "node:http";
import { Agent as SecureAgent } from "node:https";

import { CellarError, type ErrorCode } from "../errors";
import { formatAddress, type Address } from "./address";
import { lossOf, type Security } from "./security";

// HTTP has one call at a time on a connection, so it needs more of them than Thrift does.
const CONNECTIONS_MAX = 64;

export interface HttpCall {
  path: string;
  /** JSON. With a body the call is a POST. */
  body?: string;
  token?: string;
}

export interface HttpReply {
  status: number;
  body: string;
}

/** Single attempts over HTTP, on connections that are kept but do not keep the process alive. */
export class Http {
  readonly #agent: Agent;

  constructor(
    private readonly timeoutMs: number,
    private readonly security: Security,
  ) {
    this.#agent = new (security.usesTls ? SecureAgent : Agent)({ keepAlive: true, maxSockets: CONNECTIONS_MAX });
  }

  /** Fails with UNAVAILABLE if nothing was sent. */
  send(address: Address, { path, body, token }: HttpCall): Promise<HttpReply> {
    return new Promise((resolve, reject) => {
      const headers = { "content-type": "application/json", ...(token !== undefined && { "idempotency-key": token }) };
      const method = body === undefined ? "GET" : "POST";
      const login = this.security.loginFor(address);
      const auth = login && `${login.user}:${login.password}`;
      const tls = this.security.tlsFor(address);
      const route = { ...address, ...tls, protocol: tls ? "https:" : "http:", agent: this.#agent };
      const call = request({ ...route, method, path, headers, auth });
      let wasSent = false;
      const fail = (code: ErrorCode, reason: string): void => {
        clearTimeout(timer);
        call.destroy();
        reject(new CellarError(wasSent || code === "UNTRUSTED" ? code : "UNAVAILABLE", `${formatAddress(address)}: ${reason}`));
      };
      const lose = (error: Error): void => fail(...lossOf(call.socket, error));
      const timer = setTimeout(() => fail("TIMEOUT", `no reply in ${this.timeoutMs} ms`), this.timeoutMs);
      call.on("error", lose).on("socket", (socket) => {
        if (socket.connecting) socket.once(tls ? "secureConnect" : "connect", () => (wasSent = true));
        else wasSent = true;
      });
      call.end(body).on("response", (response) => {
        const chunks: Buffer[] = [];
        response.on("error", lose).on("data", (chunk: Buffer) => chunks.push(chunk));
        response.on("end", () => {
          clearTimeout(timer);
          resolve({ status: response.statusCode ?? 0, body: Buffer.concat(chunks).toString() });
        });
      });
    });
  }

  close(): void {
    this.#agent.destroy();
  }
}
