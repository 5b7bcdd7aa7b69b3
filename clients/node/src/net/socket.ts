import { connect, type Socket } from "node:net";
import { addAbortSignal } from "node:stream";

import type { Address } from "./address";

const KEEPALIVE_DELAY_MS = 30_000;

/** A socket that fails when `signal` is aborted. */
export function openSocket(address: Address, signal: AbortSignal): Socket {
  const socket = connect({ ...address, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEPALIVE_DELAY_MS });
  // With connect()'s own `signal` option, Node 20 keeps a listener for every socket that there has ever been.
  return addAbortSignal(signal, socket);
}
