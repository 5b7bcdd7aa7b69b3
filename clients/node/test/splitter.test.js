"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");

const { Reader } = require("../dist/thrift/reader");
const { Splitter } = require("../dist/thrift/splitter");
const { Writer } = require("../dist/thrift/writer");

function message(sequence) {
  const out = new Writer()
    .rawI32(0x80010002 | 0)
    .rawBinary("get")
    .rawI32(sequence);
  out.structs(0, ["", "é".repeat(40 * sequence)], (text) => {
    out
      .binary(1, text)
      .i64(2, -5n)
      .bool(3, true)
      .binaries(4, [])
      .binaryMap(5, [["key", text]]);
  });
  return out.end().written();
}

function contentsOf(buffer, offset) {
  const reader = new Reader(buffer, offset + 4);
  return [reader.binary(), reader.i32(), reader.any(12)];
}

for (const transport of ["buffered", "framed"]) {
  test(`${transport} messages come out whole, and stay so, wherever the stream is cut`, () => {
    const messages = [0, 1, 2, 3].map(message);
    const framed = (bytes) => (transport === "framed" ? new Writer().rawBinary(bytes).written() : bytes);
    const stream = Buffer.concat(messages.map(framed));
    for (let size = 1; size <= stream.length; size++) {
      const found = [];
      const splitter = new Splitter(transport, (buffer, offset) => found.push(contentsOf(buffer, offset)));
      for (let at = 0; at < stream.length; at += size) splitter.feed(Buffer.from(stream.subarray(at, at + size)));
      assert.deepEqual(
        found,
        messages.map((bytes) => contentsOf(bytes, 0)),
      );
    }
  });

  test(`another protocol is not taken for a ${transport} message`, () => {
    const splitter = new Splitter(transport, assert.fail);
    assert.throws(() => splitter.feed(Buffer.from("HTTP/1.1 400 Bad Request\r\n")), /not in Thrift's/);
  });
}
