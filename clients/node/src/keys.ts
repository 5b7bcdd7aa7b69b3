// Row keys that sort as their parts do. docs/keys.md has the format, which the C++ client shares.

import { isUtf8 } from "node:buffer";

import {
  checkBytes,
  checkChoice,
  checkInteger,
  checkText,
  mistake,
  toBuffer,
  type Bytes,
  type Integer,
} from "./arguments";
import { decodeDouble, encodeDouble, encodeInt64 } from "./values";

interface Given {
  uint64: Integer;
  int64: Integer;
  double: number;
  bytes: Bytes;
  string: string;
}

interface Decoded {
  uint64: bigint;
  int64: bigint;
  double: number;
  bytes: Buffer;
  string: string;
}

export type KeyType = keyof Given;
type GivenParts<Types extends readonly KeyType[]> = { [I in keyof Types]: Given[Types[I]] };
type DecodedParts<Types extends readonly KeyType[]> = { -readonly [I in keyof Types]: Decoded[Types[I]] };

interface PartCodec {
  encode(part: unknown, name: string): Buffer;
  /** The part that `rest` starts with, and its length. */
  decode(rest: Buffer): [part: unknown, length: number];
}

const TOP_BIT = 1n << 63n;
const ALL_BITS = (1n << 64n) - 1n;
const NAN_BITS = 0x7ff8n << 48n;

function malformed(why: string): Error {
  return new RangeError(`the bytes are not a key of these types: ${why}`);
}

function bytesOfBits(bits: bigint): Buffer {
  return encodeInt64(BigInt.asIntN(64, bits));
}

function eightBytes<T>(toBits: (part: unknown, name: string) => bigint, fromBits: (bits: bigint) => T): PartCodec {
  return {
    encode: (part, name) => bytesOfBits(toBits(part, name)),
    decode(rest) {
      if (rest.length < 8) throw malformed("a number is cut short");
      const bits = rest.readBigUInt64BE();
      const part = fromBits(bits);
      if (toBits(part, "part") !== bits) throw malformed("-0, or a NaN other than the usual one");
      return [part, 8];
    },
  };
}

function bitsOfDouble(part: unknown, name: string): bigint {
  if (typeof part !== "number") throw mistake(name, "a number", part);
  const bits = Number.isNaN(part) ? NAN_BITS : encodeDouble(part === 0 ? 0 : part).readBigUInt64BE();
  return bits ^ (bits & TOP_BIT ? ALL_BITS : TOP_BIT);
}

// Latin-1 maps bytes to characters one to one, which lends them the string methods.
function escaped(bytes: Bytes): Buffer {
  return Buffer.from(`${toBuffer(bytes).toString("latin1").replaceAll("\0", "\0\xff")}\0\x01`, "latin1");
}

function unescaped(rest: Buffer): [Buffer, number] {
  let end = rest.indexOf(0);
  while (end >= 0 && rest[end + 1] === 0xff) end = rest.indexOf(0, end + 2);
  if (end < 0 || rest[end + 1] !== 1) throw malformed("a string has no end mark");
  return [Buffer.from(rest.toString("latin1", 0, end).replaceAll("\0\xff", "\0"), "latin1"), end + 2];
}

const CODECS: Record<KeyType, PartCodec> = {
  uint64: eightBytes(
    (part, name) => checkInteger(part, name, 0n, ALL_BITS),
    (bits) => bits,
  ),
  int64: eightBytes(
    (part, name) => checkInteger(part, name) + TOP_BIT,
    (bits) => bits - TOP_BIT,
  ),
  double: eightBytes(bitsOfDouble, (bits) => decodeDouble(bytesOfBits(bits ^ (bits & TOP_BIT ? TOP_BIT : ALL_BITS)))),
  bytes: { encode: (part, name) => escaped(checkBytes(part, name)), decode: unescaped },
  string: {
    encode: (part, name) => escaped(checkText(part, name)),
    decode(rest) {
      const [bytes, length] = unescaped(rest);
      if (!isUtf8(bytes)) throw malformed("a string is not UTF-8");
      return [bytes.toString(), length];
    },
  },
};

/** The keys of one table: tuples of the given types, whose bytes sort as the tuples do. */
export class KeyCodec<const Types extends readonly KeyType[]> {
  readonly #codecs: PartCodec[];

  constructor(...types: Types) {
    this.#codecs = types.map((type) => checkChoice(type, "a key's type", CODECS));
  }

  encode(...parts: GivenParts<Types>): Buffer {
    if (parts.length < this.#codecs.length) throw this.#wrongCount(parts);
    return this.#encode(parts);
  }

  /** What every key with these leading parts starts with, for a scan's `prefix`. */
  prefix(...parts: Partial<GivenParts<Types>> & readonly unknown[]): Buffer {
    return this.#encode(parts);
  }

  decode(key: Uint8Array): DecodedParts<Types> {
    let rest = toBuffer(checkBytes(key, "key"));
    const parts = this.#codecs.map((codec) => {
      const [part, length] = codec.decode(rest);
      rest = rest.subarray(length);
      return part;
    });
    if (rest.length > 0) throw malformed("bytes are left over");
    return parts as DecodedParts<Types>;
  }

  #encode(parts: readonly unknown[]): Buffer {
    const encoded = parts.map((part, index) => {
      const codec = this.#codecs[index];
      if (!codec) throw this.#wrongCount(parts);
      return codec.encode(part, `part ${index + 1} of the key`);
    });
    return Buffer.concat(encoded);
  }

  #wrongCount(parts: readonly unknown[]): Error {
    return new TypeError(`the key has ${this.#codecs.length} parts, not ${parts.length}`);
  }
}

/** The first key after all that start with `prefix`. If there is none it is empty, which a scan takes as no bound. */
export function prefixEnd(prefix: Bytes): Buffer {
  const bytes = toBuffer(checkBytes(prefix, "prefix"));
  const last = bytes.findLastIndex((byte) => byte !== 0xff);
  if (last >= 0) bytes.writeUInt8(bytes.readUInt8(last) + 1, last);
  return bytes.subarray(0, last + 1);
}
