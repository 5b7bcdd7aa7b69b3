"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");

const { KeyCodec, decodeDouble, decodeInt64, encodeDouble, encodeInt64, prefixEnd } = require("..");
const vectors = require("../../key-vectors.json");

const bytesOf = (hex) => Buffer.from(hex, "hex");
const PARSERS = { uint64: BigInt, int64: BigInt, double: Number, string: String, bytes: bytesOf };
const partsOf = (types, texts) => texts.map((text, index) => PARSERS[types[index]](text));

test("keys encode, decode and sort as the shared vectors say", () => {
  for (const { types, keys } of vectors.ascending) {
    const codec = new KeyCodec(...types);
    const encoded = keys.map(({ parts }) => codec.encode(...partsOf(types, parts)));
    keys.forEach(({ parts, hex }, index) => {
      assert.equal(encoded[index].toString("hex"), hex);
      assert.deepEqual(codec.decode(bytesOf(hex)), partsOf(types, parts));
    });
    assert.deepEqual([...encoded].sort(Buffer.compare), encoded);
  }
  for (const { types, parts, hex } of vectors.encodeOnly) {
    assert.deepEqual(new KeyCodec(...types).encode(...partsOf(types, parts)), bytesOf(hex));
  }
});

test("leading parts give the vectors' scan bounds", () => {
  for (const { types, parts, start, stop } of vectors.prefixes) {
    const prefix = new KeyCodec(...types, "double").prefix(...partsOf(types, parts));
    assert.deepEqual([prefixEnd(prefix), prefix], [bytesOf(stop), bytesOf(start)]);
  }
});

test("malformed keys do not decode", () => {
  for (const { types, hex, why } of [...vectors.malformed, { types: ["string"], hex: "ff0001", why: "not UTF-8" }]) {
    assert.throws(() => new KeyCodec(...types).decode(bytesOf(hex)), RangeError, why);
  }
});

test("values have HBase's bytes", () => {
  const codecs = { int64: [encodeInt64, decodeInt64], double: [encodeDouble, decodeDouble] };
  for (const { type, value, hex } of vectors.values) {
    const [encode, decode] = codecs[type];
    assert.deepEqual(encode(PARSERS[type](value)), bytesOf(hex));
    assert.equal(decode(bytesOf(hex)), PARSERS[type](value));
  }
  assert.throws(() => decodeInt64(Buffer.from("100")), /8 bytes/);
});

test("a part that would not come back the same is refused", () => {
  const codec = new KeyCodec("string", "uint64");
  assert.throws(() => codec.encode("a"), /has 2 parts, not 1/);
  assert.throws(() => codec.prefix("a", 1, 2), /has 2 parts, not 3/);
  for (const number of [-1, 2n ** 64n, 2 ** 53, 0.5]) assert.throws(() => codec.encode("a", number), RangeError);
  for (const text of [undefined, 5, "\ud800"]) assert.throws(() => codec.encode(text, 1), /part 1 of the key/);
  assert.throws(() => new KeyCodec("int"), /one of uint64, int64/);
});
