import type { Bytes } from "../arguments";
import type { Connection } from "../net/connection";
import type { Call, Feature } from "../net/retries";
import type { Reader } from "./reader";
import { Writer } from "./writer";

const CALL_VERSION = 0x80010001 | 0;
const TOKEN_ATTRIBUTE = "cellar.token";

export type Decode<T> = (reader: Reader) => T;

/**
 * One Thrift call. Its arguments are encoded once, when it is made, so every attempt sends the same bytes. Only the
 * token is put in later, since whether there is one depends on the server.
 */
export class Request<T> implements Call<T> {
  readonly arguments = new Writer();
  table?: string;
  needs?: Feature;
  isSlow = false;
  /** Whether each mutation needs a token of its own. */
  isBatch = false;
  // Where the sizes of the attribute maps are.
  readonly #tokenPlaces: number[] = [];

  /** `decode` reads the returned value; a method that returns nothing has none. */
  constructor(
    readonly name: string,
    readonly isWrite: boolean,
    readonly decode?: Decode<T>,
  ) {}

  /** Writes a mutation's attributes, among which its token will go. */
  attributes(id: number, entries: readonly (readonly [Bytes, Bytes])[] = []): void {
    this.#tokenPlaces.push(this.arguments.binaryMap(id, entries));
  }

  attempt(connection: Connection, token?: string): Promise<T> {
    return connection.send(this, token);
  }

  writeMessage(out: Writer, sequence: number, token?: string): void {
    const { buffer, length } = this.arguments;
    out.rawI32(CALL_VERSION).rawBinary(this.name).rawI32(sequence);
    let copied = 0;
    if (token !== undefined) {
      for (const place of this.#tokenPlaces) {
        out.copy(buffer, copied, place).rawI32(buffer.readInt32BE(place) + 1);
        out.rawBinary(TOKEN_ATTRIBUTE).rawBinary(this.isBatch ? `${token}-${place}` : token);
        copied = place + 4;
      }
    }
    out.copy(buffer, copied, length).end();
  }
}

/** Decodes by `Reader.any()`, for replies whose speed does not matter. */
export function viaFields<Fields, T>(convert: (fields: Fields) => T): Decode<T> {
  return (reader) => convert(reader.any() as Fields);
}

export function readBool(reader: Reader): boolean {
  return reader.byte() !== 0;
}
