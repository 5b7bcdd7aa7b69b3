import { Type } from "./writer";

/** Reads one whole message in Thrift's binary protocol. The Buffers that it returns share the message's memory. */
export class Reader {
  /** Of the field that `nextField()` last found. */
  type = Type.Stop;

  constructor(
    private readonly buffer: Buffer,
    private offset = 0,
  ) {}

  /** The next field's id, or -1 at the end of the struct. */
  nextField(): number {
    this.type = this.byte();
    return this.type === Type.Stop ? -1 : this.buffer.readInt16BE(this.#take(2));
  }

  byte(): number {
    return this.buffer.readUInt8(this.#take(1));
  }

  i32(): number {
    return this.buffer.readInt32BE(this.#take(4));
  }

  i64(): bigint {
    return this.buffer.readBigInt64BE(this.#take(8));
  }

  /** An i64, as a number where that is exact. */
  integer(): number | bigint {
    const start = this.#take(8);
    const value = this.buffer.readInt32BE(start) * 2 ** 32 + this.buffer.readUInt32BE(start + 4);
    return Number.isSafeInteger(value) ? value : this.buffer.readBigInt64BE(start);
  }

  binary(): Buffer {
    const start = this.#take(this.i32());
    return this.buffer.subarray(start, this.offset);
  }

  /** ZooKeeper writes a missing one as the size -1. */
  optionalBinary(): Buffer {
    const start = this.#take(Math.max(this.i32(), 0));
    return this.buffer.subarray(start, this.offset);
  }

  skipBinary(): void {
    this.#take(this.i32());
  }

  list<T>(readItem: (reader: Reader, type: Type) => T): T[] {
    const type = this.byte();
    const items: T[] = [];
    for (let left = this.i32(); left > 0; left--) items.push(readItem(this, type));
    return items;
  }

  /** Any value: a struct as an object keyed by field id, and a map as a list of pairs. */
  any(type = this.type): unknown {
    switch (type) {
      case Type.Bool:
        return this.byte() !== 0;
      case Type.Byte:
        return this.byte();
      case Type.I16:
        return this.buffer.readInt16BE(this.#take(2));
      case Type.I32:
        return this.i32();
      case Type.I64:
        return this.i64();
      case Type.Double:
        return this.buffer.readDoubleBE(this.#take(8));
      case Type.Binary:
        return this.binary();
      case Type.Struct: {
        const fields: Record<number, unknown> = {};
        for (let id; (id = this.nextField()) >= 0;) fields[id] = this.any();
        return fields;
      }
      case Type.Map: {
        const keyType = this.byte();
        return this.list((_, valueType) => [this.any(keyType), this.any(valueType)]);
      }
      case Type.Set:
      case Type.List:
        return this.list((_, itemType) => this.any(itemType));
      default:
        throw new RangeError(`${type} is not a Thrift type`);
    }
  }

  #take(bytes: number): number {
    const start = this.offset;
    if (bytes < 0 || start + bytes > this.buffer.length) throw new RangeError("a Thrift message is cut short");
    this.offset += bytes;
    return start;
  }
}
