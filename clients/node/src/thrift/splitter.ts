import { Type } from "./writer";

export type Transport = "buffered" | "framed";

const FIXED_BYTES: Readonly<Record<number, number>> = {
  [Type.Bool]: 1,
  [Type.Byte]: 1,
  [Type.I16]: 2,
  [Type.I32]: 4,
  [Type.I64]: 8,
  [Type.Double]: 8,
};
const BINARY_VERSION = 0x8001;
const EMPTY: Buffer = Buffer.alloc(0);

/** A struct that has begun, or a container with `left` items to come. A map's items alternate between two types. */
interface Open {
  left: number;
  readonly evenType: Type;
  readonly oddType: Type;
}
const STRUCT: Open = { left: -1, evenType: Type.Stop, oddType: Type.Stop };

/**
 * Cuts a stream into messages. An unframed one ends where its parse does, so that is walked as it arrives, and each
 * byte is looked at once however the stream is cut.
 */
export class Splitter {
  #buffer = EMPTY;
  // The message at hand runs from #start, has arrived up to #end, and is understood up to #walked, which may be later.
  #start = 0;
  #walked = 0;
  #end = 0;
  readonly #open: Open[] = [];

  constructor(
    private readonly transport: Transport,
    private readonly onMessage: (buffer: Buffer, offset: number) => void,
  ) {}

  /** Throws if the stream is not Thrift's binary protocol. */
  feed(chunk: Buffer): void {
    this.#append(chunk);
    const isFramed = this.transport === "framed";
    while (isFramed ? this.#walkFrame() : this.#walkMessage()) {
      const start = this.#start;
      this.#start = this.#walked;
      this.onMessage(this.#buffer, isFramed ? start + 4 : start);
    }
    // A large reply's memory is let go at once.
    if (this.#start === this.#end) this.#moveTo(EMPTY);
  }

  // Bytes before #end are never overwritten, because results point into them.
  #append(chunk: Buffer): void {
    const held = this.#end - this.#start;
    if (held === 0) {
      this.#moveTo(chunk);
    } else {
      if (this.#end + chunk.length > this.#buffer.length) this.#moveTo(Buffer.allocUnsafe(2 * held + chunk.length));
      chunk.copy(this.#buffer, this.#end);
    }
    this.#end += chunk.length;
  }

  #moveTo(buffer: Buffer): void {
    this.#end = this.#buffer.copy(buffer, 0, this.#start, this.#end);
    this.#walked -= this.#start;
    this.#start = 0;
    this.#buffer = buffer;
  }

  #walkFrame(): boolean {
    if (this.#start + 8 > this.#end) return false;
    this.#checkVersion(this.#start + 4);
    this.#walked = this.#start + 4 + this.#sizeAt(this.#start);
    return this.#walked <= this.#end;
  }

  #walkMessage(): boolean {
    const open = this.#open;
    if (open.length === 0) {
      if (this.#start + 8 > this.#end) return false;
      this.#checkVersion(this.#start);
      this.#walked = this.#start + 12 + this.#sizeAt(this.#start + 4);
      open.push(STRUCT);
    }
    for (let inner; (inner = open.at(-1));) {
      if (inner === STRUCT) {
        if (this.#walked >= this.#end) return false;
        const type: Type = this.#buffer.readUInt8(this.#walked);
        if (type === Type.Stop) {
          this.#walked++;
          open.pop();
        } else if (!this.#enter(type, this.#walked + 3)) return false;
      } else if (inner.left === 0) open.pop();
      else if (this.#enter(inner.left % 2 === 0 ? inner.evenType : inner.oddType, this.#walked)) inner.left--;
      else return false;
    }
    return true;
  }

  /** Passes or opens the value at `at`, unless its header has yet to arrive. */
  #enter(type: Type, at: number): boolean {
    if (type === Type.Binary) {
      if (at + 4 > this.#end) return false;
      this.#walked = at + 4 + this.#sizeAt(at);
    } else if (type === Type.Struct) {
      this.#walked = at;
      this.#open.push(STRUCT);
    } else if (type === Type.List || type === Type.Set || type === Type.Map) {
      const types = type === Type.Map ? 2 : 1;
      if (at + types + 4 > this.#end) return false;
      this.#walked = at + types + 4;
      this.#open.push({
        left: types * this.#sizeAt(at + types),
        evenType: this.#buffer.readUInt8(at),
        oddType: this.#buffer.readUInt8(at + types - 1),
      });
    } else {
      const bytes = FIXED_BYTES[type];
      if (bytes === undefined) throw new RangeError(`${type} is not a Thrift type`);
      if (at + bytes > this.#end) return false;
      this.#walked = at + bytes;
    }
    return true;
  }

  #sizeAt(at: number): number {
    const size = this.#buffer.readInt32BE(at);
    if (size < 0) throw new RangeError("a size is negative");
    return size;
  }

  #checkVersion(at: number): void {
    if (this.#buffer.readUInt16BE(at) !== BINARY_VERSION) {
      throw new RangeError(`it is not in Thrift's ${this.transport} binary protocol`);
    }
  }
}
