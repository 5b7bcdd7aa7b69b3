import {
  checkColumn,
  checkName,
  checkRecord,
  mistake,
  toBuffer,
  type Bytes,
  type Column,
  type Integer,
} from "./arguments";
import { OutcomeUnknownError } from "./errors";
import { Lock, type LockOptions } from "./helpers/lock";
import { SpreadCounter, type SpreadCounterOptions } from "./helpers/spread-counter";
import type { Change, Updates } from "./helpers/update";
import { Delete, Put, type Mutation } from "./mutations";
import type { Caller } from "./net/retries";
import type {
  BoundedResult,
  Bounds,
  Cell,
  DurabilityOption,
  GetOptions,
  Operator,
  Row,
  ScanOptions,
  WriteOptions,
} from "./rows";
import { scanRows } from "./scan";
import * as reads from "./thrift/reads";
import * as writes from "./thrift/writes";
import { decodeInt64 } from "./values";

function valueIn(cells: Cell[], column: Column): Buffer {
  const [family, qualifier] = checkColumn(column);
  const wanted = toBuffer(qualifier);
  const cell = cells.find(({ column }) => column.qualifier.equals(wanted) && column.family.toString() === family);
  if (!cell) throw new OutcomeUnknownError("the write", "the reply lacks its column");
  return cell.column.value;
}

function checkKind<T>(value: T, Kind: typeof Put | typeof Delete): T {
  if (value instanceof Kind) return value;
  throw mistake(
    `the ${Kind.name.toLowerCase()}`,
    `a ${Kind.name}${Array.isArray(value) ? " (for several, use batch())" : ""}`,
    value,
  );
}

/** One table's rows. Each write but `batch` is atomic. Calls that are not awaited in turn may run in any order. */
export class Table {
  readonly name: string;
  readonly #caller: Caller;
  readonly #updates: Updates;

  /** @internal */
  constructor(name: string, caller: Caller, updates: Updates) {
    this.name = checkName(name, "a table's name");
    this.#caller = caller;
    this.#updates = updates;
  }

  /** The row's cells, by column and then newest first; none if it is absent. */
  async get(row: Bytes, options: GetOptions = {}): Promise<Cell[]> {
    return await this.#caller.run(reads.get(this.name, row, options));
  }

  /** The cells of each row, in the order asked. */
  async getMany(rows: readonly Bytes[], options: GetOptions = {}): Promise<Cell[][]> {
    return await this.#caller.run(reads.getMultiple(this.name, rows, options));
  }

  /** A column's newest value, or null. */
  async getValue(row: Bytes, column: Column): Promise<Buffer | null> {
    const [cell] = await this.get(row, { columns: [checkColumn(column)] });
    return cell?.column.value ?? null;
  }

  async exists(row: Bytes, options: GetOptions = {}): Promise<boolean> {
    return await this.#caller.run(reads.exists(this.name, row, options));
  }

  async existsMany(rows: readonly Bytes[], options: GetOptions = {}): Promise<boolean[]> {
    return await this.#caller.run(reads.existsAll(this.name, rows, options));
  }

  /** For `for await`. The server's scanner is closed however the loop ends. */
  scan(options: ScanOptions = {}): AsyncGenerator<Row, void> {
    return scanRows(this.#caller, this.name, options);
  }

  async put(put: Put, options: WriteOptions = {}): Promise<void> {
    await this.#caller.run(writes.mutate(this.name, checkKind(put, Put).row, [put], options));
  }

  /** A whole row, or the parts that a Delete names. */
  async delete(what: Bytes | Delete, options: WriteOptions = {}): Promise<void> {
    const mutation = what instanceof Delete ? what : new Delete(what);
    await this.mutateRow(mutation.row, [mutation], options);
  }

  /** Puts and deletes on one row, in order and all or nothing. */
  async mutateRow(row: Bytes, mutations: readonly Mutation[], options: WriteOptions = {}): Promise<void> {
    await this.#caller.run(writes.mutate(this.name, row, mutations, options));
  }

  /** Puts and deletes on any rows, in order. Each is atomic, but after a failure some may have been applied. */
  async batch(mutations: readonly Mutation[], options: WriteOptions = {}): Promise<void> {
    const requests = writes.batch(this.name, mutations, options);
    await this.#caller.asOne(async (caller) => {
      for (const request of requests) await caller.run(request);
    });
  }

  /** Whether the column held `expected`, and so the put was applied. Null expects it to be absent or empty. */
  async checkAndPut(
    row: Bytes,
    column: Column,
    expected: Bytes | null,
    put: Put,
    options?: WriteOptions,
  ): Promise<boolean> {
    return await this.checkAndMutate(row, column, "==", expected, [checkKind(put, Put)], options);
  }

  async checkAndDelete(
    row: Bytes,
    column: Column,
    expected: Bytes | null,
    what: Delete,
    options?: WriteOptions,
  ): Promise<boolean> {
    return await this.checkAndMutate(row, column, "==", expected, [checkKind(what, Delete)], options);
  }

  /** Applies the mutations if `column operator value` holds. An absent column meets only `"==", null`. */
  async checkAndMutate(
    row: Bytes,
    column: Column,
    operator: Operator,
    value: Bytes | null,
    mutations: readonly Mutation[],
    options: WriteOptions = {},
  ): Promise<boolean> {
    return await this.#caller.run(
      writes.checkAndMutate(this.name, { row, column, operator, value }, mutations, options),
    );
  }

  /** Adds to an 8-byte counter, and gives its new value. */
  async increment(row: Bytes, column: Column, amount: Integer, options: DurabilityOption = {}): Promise<bigint> {
    const cells = await this.#caller.run(writes.increment(this.name, row, [[column, amount]], options));
    return decodeInt64(valueIn(cells, column));
  }

  /** Adds to several counters of a row at once: `{ "f:in": 1, "f:out": -1 }`. */
  async incrementColumns<Name extends string>(
    row: Bytes,
    amounts: Readonly<Record<Name, Integer>>,
    options: DurabilityOption = {},
  ): Promise<Record<Name, bigint>> {
    const entries = Object.entries<Integer>(checkRecord(amounts, "amounts"));
    if (entries.length === 0) throw new RangeError("amounts is empty");
    const cells = await this.#caller.run(writes.increment(this.name, row, entries, options));
    return Object.fromEntries(entries.map(([name]) => [name, decodeInt64(valueIn(cells, name))])) as Record<
      Name,
      bigint
    >;
  }

  /** Adds only if the result is within the bounds, which are included. It needs Cellar. */
  async incrementWithin(row: Bytes, column: Column, amount: Integer, bounds: Bounds): Promise<BoundedResult> {
    return await this.#caller.run(writes.incrementWithin(this.name, row, column, amount, bounds));
  }

  /** Extends a column's value, and gives the whole. */
  async append(row: Bytes, column: Column, value: Bytes, options: DurabilityOption = {}): Promise<Buffer> {
    return valueIn(await this.#caller.run(writes.append(this.name, row, column, value, options)), column);
  }

  /**
   * Replaces a column's value by what `change` makes of it, and gives that. Null stands for an absent value, both ways.
   * If another writer gets in between, `change` is called again; it can throw to leave the value alone.
   */
  update(row: Bytes, column: Column, change: Change, options: DurabilityOption = {}): Promise<Buffer | null> {
    return this.asOne((table) => this.#updates.run(table, row, column, change, options));
  }

  /** A lock kept in that column and one beside it. */
  lock(row: Bytes, column: Column, options: LockOptions = {}): Lock {
    return new Lock(this, this.#caller.settings.rpcTimeout, row, column, options);
  }

  /** A counter kept in that column of several rows. */
  spreadCounter(name: Bytes, column: Column, options: SpreadCounterOptions = {}): SpreadCounter {
    return new SpreadCounter(this, name, column, options);
  }

  /** @internal See `Caller.asOne`. */
  asOne<T>(work: (table: Table, caller: Caller) => Promise<T>): Promise<T> {
    return this.#caller.asOne((caller) => work(new Table(this.name, caller, this.#updates), caller));
  }
}
