import type { Bytes } from "../arguments";
import type { Http } from "../net/http";
import type { Caller } from "../net/retries";
import { FLAG, MAP, REGISTER, type MapChange, type MapValue } from "./changes";
import { Key, pathPart } from "./key";
import { Counter, DataType, MemberSet } from "./types";

/** The data types under one bucket name. Each type has keys of its own. Getting one asks nothing of the server. */
export class Bucket {
  readonly #keyOf: (type: string, key: Bytes) => Key;

  /** @internal */
  constructor(name: Bytes, caller: Caller, http: Http) {
    const bucket = pathPart(name, "a bucket's name");
    this.#keyOf = (type, key) => {
      const path = `/types/${type}/buckets/${bucket}/datatypes/${pathPart(key, "key")}`;
      return new Key(caller, http, path);
    };
  }

  counter(key: Bytes): Counter {
    return new Counter(this.#keyOf("counters", key));
  }

  set(key: Bytes): MemberSet {
    return new MemberSet(this.#keyOf("sets", key));
  }

  map(key: Bytes): DataType<MapValue, MapChange> {
    return new DataType(this.#keyOf("maps", key), MAP);
  }

  register(key: Bytes): DataType<string | null, string> {
    return new DataType(this.#keyOf("registers", key), REGISTER);
  }

  flag(key: Bytes): DataType<boolean, boolean> {
    return new DataType(this.#keyOf("flags", key), FLAG);
  }
}
