import { connect, type Socket } from "node:net";
import { addAbortSignal } from "node:stream";
import { connect as connectSecurely, type ConnectionOptions } from "node:tls";

import type { Address } from "./address";

const KEEPALIVE_DELAY_MS = 30_000;

/** A socket that fails when `signal` is aborted. */
export function openSocket(address: Address, signal: AbortSignal, tls?: ConnectionOptions): Socket {
  const socket = tls ? connectSecurely({ ...address, ...tls }) : connect(address);
  socket.setNoDelay().setKeepAlive(true, KEEPALIVE_DELAY_MS);
  // With connect()'s own `signal` option, Node 20 keeps a listener for every socket that there has ever been.
  return addAbortSignal(signal, socket);
}
