// Stands between a client and the server, to watch calls, spoil them, or answer them as another server would.
"use strict";

const { once } = require("node:events");
const net = require("node:net");

const { Reader } = require("../dist/thrift/reader");
const { Splitter } = require("../dist/thrift/splitter");
const { Writer } = require("../dist/thrift/writer");
const { SERVER, connect } = require("./support");

const REPLY = 0x80010002 | 0;
const EXCEPTION = 0x80010003 | 0;

/** Gives each message of a stream with its name and sequence number, and without a frame. */
function onMessages(socket, transport, handle) {
  const splitter = new Splitter(transport, (buffer, offset) => {
    const reader = new Reader(buffer, offset + 4);
    const [name, sequence] = [reader.binary().toString(), reader.i32(), reader.any(12)];
    handle({ name, sequence, bytes: buffer.subarray(offset, reader.offset) });
  });
  socket.on("error", () => socket.destroy());
  socket.on("data", (chunk) => {
    try {
      splitter.feed(chunk);
    } catch {
      socket.destroy();
    }
  });
}

/** One call, and the things that can be done with it. Each gives the reply's bytes, or nothing to hang up. */
function callOf({ name, sequence, bytes }, pass) {
  const reply = (kind) => new Writer().rawI32(kind).rawBinary(name).rawI32(sequence);
  return {
    name,
    tokens: bytes.toString("latin1").match(/t1\.\d+\.[\w-]+/g) ?? [],
    pass,
    loseReply: () => pass().then(() => undefined),
    neverAnswer: () => pass().then(() => new Promise(() => {})),
    answerFalse: () => reply(REPLY).bool(0, false).end().written(),
    fail: (message, canRetry) => reply(REPLY).struct(1).binary(1, message).bool(2, canRetry).end().end().written(),
    unknownMethod: () => reply(EXCEPTION).binary(1, `Invalid method name: '${name}'`).i32(2, 1).end().written(),
    info({ clusterId = "relay", windowMs = 900_000, nowMs = Date.now() }) {
      const out = reply(REPLY).struct(0).binary(1, "0").binary(2, clusterId).binaries(3, ["tokens"]);
      return out.i64(4, BigInt(windowMs)).i64(5, BigInt(nowMs)).end().end().written();
    },
  };
}

class Relay {
  calls = [];
  connections = 0;
  #sockets = new Set();
  #plans = new Map();

  /** With `isHBase` it knows none of Cellar's own calls. Like HBase's gateway, it speaks one transport. */
  static async start(t, { transport = "buffered", isHBase = false } = {}) {
    const relay = new Relay();
    const listener = net.createServer({ noDelay: true }, (socket) => relay.#serve(socket, transport, isHBase));
    await once(listener.listen(0, "127.0.0.1"), "listening");
    relay.address = { host: "127.0.0.1", port: listener.address().port };
    relay.stop = () => {
      listener.close();
      relay.hangUp();
    };
    relay.client = (options) => connect(t, { ...relay.address, ...options });
    t.after(relay.stop);
    return relay;
  }

  /** How the next calls of a method go, one step each. */
  next(name, ...steps) {
    this.#plans.set(name, () => steps.shift());
  }

  always(name, step) {
    this.#plans.set(name, () => step);
  }

  seen(name) {
    return this.calls.filter((call) => call.name === name);
  }

  hangUp() {
    for (const socket of this.#sockets) socket.destroy();
  }

  #serve(client, transport, isHBase) {
    const server = net.connect({ ...SERVER, noDelay: true });
    this.connections++;
    this.#sockets.add(client);
    client.on("close", () => server.destroy());
    let onReply;
    onMessages(server, "buffered", ({ bytes }) => onReply(bytes));
    let turn = Promise.resolve();
    onMessages(client, transport, (message) => {
      const call = callOf(message, () => new Promise((resolve) => ((onReply = resolve), server.write(message.bytes))));
      turn = turn.then(async () => {
        if (client.destroyed) return;
        this.calls.push({ ...call, socket: client });
        const usual = isHBase && call.name.startsWith("cellar") ? call.unknownMethod : call.pass;
        const reply = await (this.#plans.get(call.name)?.() ?? usual)(call);
        if (!reply) client.destroy();
        else client.write(transport === "framed" ? new Writer().rawBinary(reply).written() : reply);
      });
    });
  }
}

const loseReply = (call) => call.loseReply();

module.exports = { Relay, loseReply };
