import { randomBytes } from "node:crypto";

import { CellarError, leavesDoubt } from "../errors";
import { readBool, Request } from "../thrift/request";
import type { Connection } from "./connection";
import type { ServerInfo } from "./server-info";

// The rest is left for the last attempt to arrive in.
const USABLE_SHARE_OF_WINDOW = 0.9;
// An operator can give a table the means to take tokens at any time.
const REFUSAL_LIFETIME_MS = 10_000;

export interface Token {
  readonly text: string;
  /** By `performance.now()`. */
  readonly usableUntil: number;
}

interface Answer {
  readonly clusterId: string;
  takesTokens: boolean | Promise<boolean>;
  until: number;
}

/** Makes tokens, and knows which tables take them. */
export class Tokens {
  readonly #clientId = randomBytes(12).toString("base64url");
  readonly #answers = new Map<string, Answer>();
  #count = 0;

  make(server: ServerInfo): Token {
    const now = performance.now();
    return {
      text: `t1.${Math.round(now + server.clockOffsetMs)}.${this.#clientId}${++this.#count}`,
      usableUntil: now + server.tokenWindowMs * USABLE_SHARE_OF_WINDOW,
    };
  }

  /** A promise only when the server has to be asked. */
  areTakenBy(table: string, connection: Connection): boolean | Promise<boolean> {
    const { clusterId, features } = connection.server;
    if (!features.includes("tokens")) return false;
    const known = this.#answers.get(table);
    if (known?.clusterId === clusterId && (known.until === Infinity || performance.now() < known.until)) {
      return known.takesTokens;
    }
    const request = new Request("cellarTakesTokens", false, readBool);
    request.arguments.binary(1, table);
    const asking = connection.send(request).then(
      (takesTokens) => {
        if (!takesTokens) answer.until = performance.now() + REFUSAL_LIFETIME_MS;
        return (answer.takesTokens = takesTokens);
      },
      (error: CellarError) => {
        this.forget(table);
        // The write itself has not been sent.
        throw leavesDoubt(error) ? new CellarError("UNAVAILABLE", error.message) : error;
      },
    );
    const answer: Answer = { clusterId, takesTokens: asking, until: Infinity };
    this.#answers.set(table, answer);
    return asking;
  }

  forget(table: string): void {
    this.#answers.delete(table);
  }
}
