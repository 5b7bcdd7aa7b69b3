import { Agent, request } from "node:http";

import { CellarError, messageOf } from "../errors";
import { formatAddress, type Address } from "./address";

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
  readonly #agent = new Agent({ keepAlive: true, maxSockets: CONNECTIONS_MAX });

  constructor(private readonly timeoutMs: number) {}

  /** Fails with UNAVAILABLE if nothing was sent. */
  send(address: Address, { path, body, token }: HttpCall): Promise<HttpReply> {
    return new Promise((resolve, reject) => {
      const headers = { "content-type": "application/json", ...(token !== undefined && { "idempotency-key": token }) };
      const method = body === undefined ? "GET" : "POST";
      const call = request({ ...address, agent: this.#agent, method, path, headers });
      let wasSent = false;
      const fail = (code: "TIMEOUT" | "CONNECTION_LOST", reason: string): void => {
        clearTimeout(timer);
        call.destroy();
        reject(new CellarError(wasSent ? code : "UNAVAILABLE", `${formatAddress(address)}: ${reason}`));
      };
      const lose = (error: Error): void => fail("CONNECTION_LOST", messageOf(error));
      const timer = setTimeout(() => fail("TIMEOUT", `no reply in ${this.timeoutMs} ms`), this.timeoutMs);
      call.on("error", lose).on("socket", (socket) => {
        if (socket.connecting) socket.once("connect", () => (wasSent = true));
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
