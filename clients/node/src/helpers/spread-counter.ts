import {
  checkBytes,
  checkColumn,
  checkCount,
  checkOptions,
  toBuffer,
  type Bytes,
  type Column,
  type Integer,
} from "../arguments";
import { KeyCodec } from "../keys";
import type { DurabilityOption } from "../rows";
import type { Table } from "../table";
import { decodeInt64 } from "../values";

export interface SpreadCounterOptions {
  /** How many rows this client adds to: 16 by default. Clients need not agree, and it can be changed at any time. */
  rows?: number;
}

const KEYS = new KeyCodec("bytes", "uint64");

/** A counter whose additions do not queue for one row. Its rows are neighbours, so one scan reads them all. */
export class SpreadCounter {
  readonly #table: Table;
  readonly #name: Buffer;
  readonly #column: Column;
  readonly #rows: number;

  /** @internal */
  constructor(table: Table, name: Bytes, column: Column, options: SpreadCounterOptions) {
    this.#table = table;
    this.#name = toBuffer(checkBytes(name, "name"));
    this.#column = checkColumn(column);
    this.#rows = checkCount(checkOptions(options, ["rows"]).rows ?? 16, "rows");
  }

  async add(amount: Integer, options?: DurabilityOption): Promise<void> {
    const row = KEYS.encode(this.#name, Math.floor(Math.random() * this.#rows));
    await this.#table.increment(row, this.#column, amount, options);
  }

  value(): Promise<bigint> {
    return this.#table.asOne(async (table) => {
      let total = 0n;
      for await (const { cells } of table.scan({ prefix: KEYS.prefix(this.#name), columns: [this.#column] })) {
        for (const { column } of cells) total += decodeInt64(column.value);
      }
      return total;
    });
  }
}
