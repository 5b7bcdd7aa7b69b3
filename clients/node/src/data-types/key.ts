import { checkBytes, toBuffer, type Bytes } from "../arguments";
import { CellarError, type ErrorCode } from "../errors";
import type { Http, HttpReply } from "../net/http";
import type { Caller } from "../net/retries";
import { codeNamedIn } from "../thrift/replies";

/** A reply's JSON. Its numbers are given as text, since a counter can be too large for a JavaScript number. */
export interface Reply {
  value?: unknown;
  context?: string;
  error?: string;
  present?: boolean;
  size?: string;
  continuation?: string;
}

const OK = 200;
const NOT_FOUND = 404;
const CONFLICT = 409;
// A pattern for a whole string would overflow the stack on one with millions of escapes.
const ESCAPE_QUOTE_OR_INTEGER = /\\.|"|(-?\d+)/g;

/** Percent-encoded, dots too, so that it stays one part of a path or query. */
export function escaped(bytes: Bytes): string {
  const text = toBuffer(bytes).toString("latin1");
  return text.replace(/[^\w-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

export function pathPart(value: unknown, name: string): string {
  if (checkBytes(value, name).length === 0) throw new RangeError(`${name} must not be empty`);
  return escaped(value as Bytes);
}

function parsed(body: string): Reply | undefined {
  let isInString = false;
  const withIntegersQuoted = body.replace(ESCAPE_QUOTE_OR_INTEGER, (text, integer) => {
    if (text === '"') isInString = !isInString;
    return integer && !isInString ? `"${text}"` : text;
  });
  try {
    return JSON.parse(withIntegersQuoted || "{}") as Reply;
  } catch {
    return undefined;
  }
}

function codeOf(status: number, message: string): ErrorCode {
  if (status === 503) return "UNAVAILABLE";
  return status >= 400 && status < 500 ? (codeNamedIn(message) ?? "REFUSED") : "SERVER_FAILURE";
}

/** An absent key and a stale context are answers, and not failures. */
function answerIn({ status, body }: HttpReply): Reply & { isStale: boolean } {
  const reply = parsed(body);
  const isStale = status === CONFLICT && reply?.context !== undefined;
  const isAbsent = status === NOT_FOUND && reply?.error === "notfound";
  if (reply && ((status >= OK && status < 300) || isStale || isAbsent)) return { ...reply, isStale };
  const message = reply?.error ?? `HTTP status ${status}: ${body.slice(0, 200)}`;
  throw new CellarError(codeOf(status, message), message);
}

/** One key's URL, on whichever server the pool has. docs/data-types.md has the requests. */
export class Key {
  constructor(
    readonly caller: Caller,
    private readonly http: Http,
    private readonly path: string,
  ) {}

  /** See `Caller.asOne`. */
  asOne<T>(work: (key: Key) => Promise<T>): Promise<T> {
    return this.caller.asOne((caller) => work(new Key(caller, this.http, this.path)));
  }

  /** A read, or with a body an update. */
  call(query: string, body?: string): Promise<Reply & { isStale: boolean }> {
    const isWrite = body !== undefined;
    return this.caller.run({
      name: `the ${isWrite ? "update" : "read"} of ${this.path}`,
      isWrite,
      table: isWrite || undefined,
      needs: "data-types",
      isSlow: false,
      attempt: async ({ server }, token) => {
        if (!server.riakHttp) throw new CellarError("UNSUPPORTED", "the server names no port for the data types");
        return answerIn(await this.http.send(server.riakHttp, { path: this.path + query, body, token }));
      },
    });
  }
}
