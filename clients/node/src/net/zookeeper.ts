// Just enough of ZooKeeper's protocol to list a node's children. Each listing is a session of its own, so nothing
// stays connected, pings or expires between them. Packets and strings are a 4-byte length and then the bytes.

import { Reader } from "../thrift/reader";
import { Writer } from "../thrift/writer";
import type { Address } from "./address";
import { openSocket } from "./socket";

const GET_DATA = 4;
const GET_CHILDREN = 8;
const CLOSE_SESSION = -11;
const NO_NODE = -101;
const SESSION_TIMEOUT_MS = 10_000;
const PACKET_BYTES_MAX = 1 << 20;

async function* packetsOf(stream: AsyncIterable<Buffer>): AsyncGenerator<Reader, never> {
  let held = Buffer.alloc(0);
  for await (const chunk of stream) {
    held = Buffer.concat([held, chunk]);
    while (held.length >= 4) {
      const end = 4 + held.readUInt32BE();
      if (end > PACKET_BYTES_MAX) throw new Error("its answer is not ZooKeeper's");
      if (end > held.length) break;
      yield new Reader(held.subarray(4, end));
      held = held.subarray(end);
    }
  }
  throw new Error("it closed the connection");
}

/** The data of each child of `path`; none if there is no such node. */
export async function readChildren(
  server: Address,
  path: string,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Buffer[]> {
  const socket = openSocket(server, signal);
  const timer = setTimeout(() => socket.destroy(new Error(`no answer in ${timeoutMs} ms`)), timeoutMs);
  const packets = packetsOf(socket);
  let calls = 0;

  async function exchange(packet: Writer): Promise<Reader> {
    socket.write(new Writer().rawBinary(packet.written()).written());
    return (await packets.next()).value;
  }

  async function call(operation: number, node?: string): Promise<Reader | undefined> {
    const request = new Writer().rawI32(++calls).rawI32(operation);
    if (node !== undefined) request.rawBinary(node).rawByte(0); // No watch.
    const reply = await exchange(request);
    const [, , status] = [reply.i32(), reply.i64(), reply.i32()];
    if (status !== 0 && status !== NO_NODE) throw new Error(`reading ${node ?? path} failed with code ${status}`);
    return status === 0 ? reply : undefined;
  }

  try {
    // The protocol's version, the last change seen (8 bytes), the timeout, and no session id (8 bytes) or password.
    const hello = new Writer();
    for (const word of [0, 0, 0, SESSION_TIMEOUT_MS, 0, 0]) hello.rawI32(word);
    await exchange(hello.rawBinary(Buffer.alloc(16)));

    const listing = await call(GET_CHILDREN, path);
    const children: Buffer[] = [];
    for (let left = listing?.i32() ?? 0; listing && left > 0; left--) {
      const child = await call(GET_DATA, `${path}/${listing.binary().toString()}`);
      if (child) children.push(child.optionalBinary());
    }
    await call(CLOSE_SESSION);
    return children;
  } finally {
    clearTimeout(timer);
    socket.destroy();
  }
}
