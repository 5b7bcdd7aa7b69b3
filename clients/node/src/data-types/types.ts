import { checkCount, checkFunction, checkOptions, checkText, type Integer } from "../arguments";
import { untilUncontended } from "../helpers/update";
import { COUNTER, objectOf, SET, type Kind, type SetChange } from "./changes";
import { escaped, type Key } from "./key";

const WITH_VALUE = "?returnbody=true";

/** One key of a data type. An absent key reads as 0, null, false or empty. */
export class DataType<Value, Change> {
  readonly #key: Key;
  readonly #kind: Kind<Value, Change>;

  /** @internal */
  constructor(key: Key, kind: Kind<Value, Change>) {
    this.#key = key;
    this.#kind = kind;
  }

  async get(): Promise<Value> {
    return this.#kind.decode((await this.#key.call("")).value);
  }

  /** Makes the change whatever the value is, without reading it. */
  async apply(change: Change): Promise<void> {
    await this.#key.call("", objectOf(this.#kind.encode(change)));
  }

  /**
   * Reads the value, makes the change that `decide` gives for it, and gives the new value. A remove takes away only what
   * was read. If a register or flag that it assigns has changed since, nothing is applied and `decide` is called again.
   */
  async update(decide: (value: Value) => Change | Promise<Change>): Promise<Value> {
    checkFunction(decide, "decide");
    const attempt = async (key: Key): Promise<Value | undefined> => {
      const { value, context } = await key.call("");
      const members = this.#kind.encode(await decide(this.#kind.decode(value)));
      if (context !== undefined) members.push(["context", JSON.stringify(context)]);
      const reply = await key.call(WITH_VALUE, objectOf(members));
      return reply.isStale ? undefined : this.#kind.decode(reply.value);
    };
    return await this.#key.asOne((key) => untilUncontended(key.caller.settings.rpcTimeout, () => attempt(key)));
  }
}

/** It has no `update`, because no increment can be conditional. For a bound, see a table's `incrementWithin`. */
export class Counter {
  readonly #key: Key;

  /** @internal */
  constructor(key: Key) {
    this.#key = key;
  }

  async get(): Promise<bigint> {
    return COUNTER.decode((await this.#key.call("")).value);
  }

  /** The amount may be negative. Gives the new value. */
  async increment(amount: Integer): Promise<bigint> {
    return COUNTER.decode((await this.#key.call(WITH_VALUE, objectOf(COUNTER.encode(amount)))).value);
  }
}

/** Only `get` and `update` take time in proportion to its size. */
export class MemberSet extends DataType<string[], SetChange> {
  readonly #key: Key;

  /** @internal */
  constructor(key: Key) {
    super(key, SET);
    this.#key = key;
  }

  add(...members: string[]): Promise<void> {
    return this.apply({ add: members });
  }

  remove(...members: string[]): Promise<void> {
    return this.apply({ remove: members });
  }

  async has(member: string): Promise<boolean> {
    return (await this.#key.call(`?member=${escaped(checkText(member, "member"))}`)).present === true;
  }

  async size(): Promise<number> {
    return Number((await this.#key.call("?view=size")).size ?? 0);
  }

  /** In order, a page at a time. */
  async *members(options: { pageSize?: number } = {}): AsyncGenerator<string, void> {
    const pageSize = checkCount(checkOptions(options, ["pageSize"]).pageSize ?? 1000, "pageSize");
    for (let after = ""; ;) {
      const { value, continuation } = await this.#key.call(`?max_results=${pageSize}${after}`);
      yield* SET.decode(value);
      if (continuation === undefined) return;
      after = `&continuation=${escaped(continuation)}`;
    }
  }
}
