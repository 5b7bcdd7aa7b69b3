import { CellarError, type ErrorCode } from "../errors";
import type { Reader } from "./reader";
import type { Request } from "./request";
import { Type } from "./writer";

const EXCEPTION_MESSAGE = 3;
const IO_ERROR_FIELD = 1;
// Kinds of TApplicationException.
const UNKNOWN_METHOD = 1;
const PROTOCOL_ERROR = 7;

const CODES_BY_NAME = new Map<string | undefined, ErrorCode>([
  ["AccessDeniedException", "DENIED"],
  ["TableNotFoundException", "TABLE_NOT_FOUND"],
  ["TableExistsException", "TABLE_EXISTS"],
  ["TableNotEnabledException", "TABLE_DISABLED"],
  ["NoSuchColumnFamilyException", "FAMILY_NOT_FOUND"],
  ["OutcomeUnknownException", "SERVER_FAILURE"],
  ["TokenExpiredException", "CLOCK_JUMPED"],
  ["TokenFromFutureException", "CLOCK_JUMPED"],
  // HBase's word for a write that its gateway sent twice, and that may have been applied.
  ["OperationConflictException", "SERVER_FAILURE"],
]);

/** From the exception's name that a message starts with, if it does. */
export function codeNamedIn(message: string): ErrorCode | undefined {
  return CODES_BY_NAME.get(/^(?:[a-z\d]+\.)*(\w+Exception):/.exec(message)?.[1]);
}

function applicationError(kind: unknown, message: string): CellarError {
  if (kind === UNKNOWN_METHOD) return new CellarError("UNSUPPORTED", message);
  return new CellarError(kind === PROTOCOL_ERROR ? "REFUSED" : "SERVER_FAILURE", message);
}

// Cellar's canRetry promises that nothing happened. HBase sets it after a timeout too, and old gateways leave it out.
function ioError(canRetry: unknown, message: string, isCellar: boolean): CellarError {
  if (isCellar && canRetry === true) return new CellarError("UNAVAILABLE", message);
  const unnamed = isCellar || canRetry === false ? "REFUSED" : "SERVER_FAILURE";
  return new CellarError(codeNamedIn(message) ?? unnamed, message);
}

/** The value or the failure that a reply holds. Throws if it is malformed, or answers another call. */
export function readReply<T>(
  reader: Reader,
  request: Request<T>,
  sequence: number,
  isCellar: boolean,
): T | CellarError {
  const kind = reader.i32() & 0xff;
  reader.skipBinary();
  if (reader.i32() !== sequence) throw new RangeError("it answers another call");
  const field = kind === EXCEPTION_MESSAGE ? undefined : reader.nextField();
  if (field === 0 && request.decode) return request.decode(reader);
  if (field !== undefined && field <= 0) {
    if (request.decode) throw new RangeError("it holds no result");
    return undefined as T;
  }
  const failure = reader.any(Type.Struct) as { 1?: Buffer; 2?: unknown };
  const message = failure[1]?.toString() ?? `${request.name} failed`;
  if (field === undefined) return applicationError(failure[2], message);
  return field === IO_ERROR_FIELD ? ioError(failure[2], message, isCellar) : new CellarError("SCANNER_LOST", message);
}
