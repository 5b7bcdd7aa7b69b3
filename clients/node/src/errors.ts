export type ErrorCode =
  /** The write may or may not have been applied. After any other code, a single-row write was not. */
  | "OUTCOME_UNKNOWN"
  /** No server could be reached, or it could not take the call just then. */
  | "UNAVAILABLE"
  | "TIMEOUT"
  | "CONNECTION_LOST"
  /** The server began the call and could not finish it. */
  | "SERVER_FAILURE"
  /** The server turned the call down, and no other code says why. */
  | "REFUSED"
  /** The login failed, or the user lacks the right. */
  | "DENIED"
  /** The server's certificate does not pass, or the password would have gone in the clear. */
  | "UNTRUSTED"
  | "TABLE_NOT_FOUND"
  | "TABLE_EXISTS"
  | "TABLE_DISABLED"
  | "FAMILY_NOT_FOUND"
  | "SCANNER_LOST"
  /** The server that a retry reached holds other data. */
  | "CLUSTER_CHANGED"
  /** The server's clock kept jumping by more than the token window. */
  | "CLOCK_JUMPED"
  /** The call needs something that this server does not offer. */
  | "UNSUPPORTED"
  /** Other writers kept getting in first. */
  | "CONFLICT"
  | "LOCK_BUSY"
  | "LOCK_LOST"
  | "CLOSED";

/** Any failure but a bad argument, which is a `TypeError` or `RangeError`. */
export class CellarError extends Error {
  override readonly name: string = "CellarError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }
}

/** Repeating the call could apply it twice. Read the row to learn what happened. */
export class OutcomeUnknownError extends CellarError {
  override readonly name = "OutcomeUnknownError";

  constructor(call: string, cause: unknown) {
    super("OUTCOME_UNKNOWN", `outcome unknown: ${call} may or may not have been applied (${messageOf(cause)})`, {
      cause,
    });
  }
}

export function messageOf(error: unknown): string {
  // A host with several addresses fails with an error for each, and no message of its own.
  if (error instanceof AggregateError) return error.errors.map(messageOf).join(", ");
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is CellarError {
  return error instanceof CellarError && codes.includes(error.code);
}

/** Whether the server may have acted on the attempt that failed so. */
export function leavesDoubt(error: unknown): boolean {
  return hasCode(error, "TIMEOUT", "CONNECTION_LOST", "SERVER_FAILURE");
}

/** Whether a server cannot be used until someone changes a setting. */
export function isLockedOut(error: unknown): error is CellarError {
  return hasCode(error, "DENIED", "UNTRUSTED");
}

/** Whether another attempt could end differently. */
export function isTransient(error: unknown): boolean {
  return leavesDoubt(error) || hasCode(error, "UNAVAILABLE");
}
