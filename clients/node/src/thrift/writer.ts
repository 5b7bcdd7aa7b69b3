import type { Bytes } from "../arguments";

/** The wire types of Thrift's binary protocol. */
export const enum Type {
  Stop = 0,
  Bool = 2,
  Byte = 3,
  Double = 4,
  I16 = 6,
  I32 = 8,
  I64 = 10,
  Binary = 11,
  Struct = 12,
  Map = 13,
  Set = 14,
  List = 15,
}

// Up to here a loop beats a call into Node's UTF-8 encoder.
const SHORT_TEXT_CHARACTERS = 32;

/** Writes Thrift's binary protocol. The methods that take an id write a field, or nothing if it has no value. */
export class Writer {
  buffer: Buffer;
  length = 0;

  constructor(capacity = 192) {
    this.buffer = Buffer.allocUnsafe(capacity);
  }

  bool(id: number, value: boolean | undefined): this {
    return value === undefined ? this : this.#field(Type.Bool, id).rawByte(value ? 1 : 0);
  }

  i32(id: number, value: number | undefined): this {
    return value === undefined ? this : this.#field(Type.I32, id).rawI32(value);
  }

  i64(id: number, value: bigint | undefined): this {
    if (value === undefined) return this;
    this.#field(Type.I64, id).#reserve(8);
    this.length = this.buffer.writeBigInt64BE(value, this.length);
    return this;
  }

  binary(id: number, value: Bytes | undefined): this {
    return value === undefined ? this : this.#field(Type.Binary, id).rawBinary(value);
  }

  /** Its fields follow, and then `end()`. */
  struct(id: number): this {
    return this.#field(Type.Struct, id);
  }

  end(): this {
    return this.rawByte(Type.Stop);
  }

  /** `writeFields` writes each item, but for its end. */
  structs<T>(id: number, items: readonly T[], writeFields: (item: T) => void): this {
    this.#field(Type.List, id).rawByte(Type.Struct).rawI32(items.length);
    for (const item of items) {
      writeFields(item);
      this.end();
    }
    return this;
  }

  binaries(id: number, items: readonly Bytes[]): this {
    this.#field(Type.List, id).rawByte(Type.Binary).rawI32(items.length);
    for (const item of items) this.rawBinary(item);
    return this;
  }

  /** Returns where the map's size is written. */
  binaryMap(id: number, entries: readonly (readonly [Bytes, Bytes])[]): number {
    const sizeAt = this.#field(Type.Map, id).rawByte(Type.Binary).rawByte(Type.Binary).length;
    this.rawI32(entries.length);
    for (const [key, value] of entries) this.rawBinary(key).rawBinary(value);
    return sizeAt;
  }

  rawByte(value: number): this {
    this.#reserve(1);
    this.buffer[this.length++] = value;
    return this;
  }

  rawI32(value: number): this {
    this.#reserve(4);
    this.length = this.buffer.writeInt32BE(value, this.length);
    return this;
  }

  rawBinary(value: Bytes): this {
    if (typeof value !== "string") {
      this.rawI32(value.length).#reserve(value.length);
      this.buffer.set(value, this.length);
      this.length += value.length;
    } else if (value.length > SHORT_TEXT_CHARACTERS || !this.#tryAscii(value)) {
      const size = Buffer.byteLength(value);
      this.rawI32(size).#reserve(size);
      this.length += this.buffer.write(value, this.length, size);
    }
    return this;
  }

  copy(source: Buffer, start: number, end: number): this {
    this.#reserve(end - start);
    this.length += source.copy(this.buffer, this.length, start, end);
    return this;
  }

  written(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  #tryAscii(text: string): boolean {
    this.#reserve(4 + text.length);
    const start = this.length + 4;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code > 0x7f) return false;
      this.buffer[start + index] = code;
    }
    this.rawI32(text.length).length += text.length;
    return true;
  }

  #field(type: Type, id: number): this {
    this.#reserve(3);
    this.buffer[this.length] = type;
    this.buffer[this.length + 1] = id >> 8;
    this.buffer[this.length + 2] = id;
    this.length += 3;
    return this;
  }

  #reserve(bytes: number): void {
    if (this.length + bytes <= this.buffer.length) return;
    const larger = Buffer.allocUnsafe(Math.max(2 * this.buffer.length, this.length + bytes + 256));
    this.buffer.copy(larger, 0, 0, this.length);
    this.buffer = larger;
  }
}
