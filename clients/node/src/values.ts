// Numbers as cell values, in the bytes of HBase's Bytes.toBytes(). They do not sort; for that see keys.ts.

import { types } from "node:util";

import { checkInteger, mistake, type Integer } from "./arguments";

const NUMBER_BYTES = 8;

function numberBytes(bytes: Uint8Array): Buffer {
  if (!types.isUint8Array(bytes) || bytes.length !== NUMBER_BYTES) throw mistake("a number's value", "8 bytes", bytes);
  return Buffer.from(bytes);
}

/** The form that increments read and write. */
export function encodeInt64(value: Integer): Buffer {
  const bytes = Buffer.allocUnsafe(NUMBER_BYTES);
  bytes.writeBigInt64BE(checkInteger(value, "value"));
  return bytes;
}

export function decodeInt64(bytes: Uint8Array): bigint {
  return numberBytes(bytes).readBigInt64BE();
}

export function encodeDouble(value: number): Buffer {
  if (typeof value !== "number") throw mistake("value", "a number", value);
  const bytes = Buffer.allocUnsafe(NUMBER_BYTES);
  bytes.writeDoubleBE(value);
  return bytes;
}

export function decodeDouble(bytes: Uint8Array): number {
  return numberBytes(bytes).readDoubleBE();
}
