// What a table's methods take and give.

import type { Bytes, Column, Integer } from "./arguments";

/** One version of one column. Its Buffers share the reply's memory, so copy a few that are kept for long. */
export interface Cell {
  row: Buffer;
  column: {
    family: Buffer;
    qualifier: Buffer;
    value: Buffer;
    /** In milliseconds. A BigInt only where a number could not hold it. */
    timestamp: number | bigint;
  };
}

export interface Row {
  row: Buffer;
  cells: Cell[];
}

export interface ReadOptions {
  /** Columns, or whole families by their bare names. */
  columns?: readonly Column[];
  maxVersions?: number;
  timeRange?: { from?: Integer; before?: Integer };
  /** In HBase's filter language. */
  filter?: Bytes;
  /** False keeps a one-off read out of the server's caches. */
  cacheBlocks?: boolean;
}

export interface GetOptions extends ReadOptions {
  /** Only the versions with this timestamp. */
  timestamp?: Integer;
}

export interface ScanOptions extends ReadOptions {
  /** Included. In a reversed scan it is the higher bound. */
  startRow?: Bytes;
  /** Not included, unless it equals `startRow`. */
  stopRow?: Bytes;
  /** In place of the bounds: only the rows that start with it. */
  prefix?: Bytes;
  reversed?: boolean;
  /** The most rows to give. */
  limit?: number;
  /** Rows to fetch at a time: 256 by default. */
  caching?: number;
}

export const Durability = Object.freeze({
  USE_DEFAULT: "USE_DEFAULT",
  SKIP_WAL: "SKIP_WAL",
  ASYNC_WAL: "ASYNC_WAL",
  SYNC_WAL: "SYNC_WAL",
  FSYNC_WAL: "FSYNC_WAL",
});
export type Durability = keyof typeof Durability;

export interface DurabilityOption {
  /** The table's own by default. */
  durability?: Durability;
}

export interface WriteOptions extends DurabilityOption {
  /** For the parts that name none. */
  timestamp?: Integer;
}

export interface Bounds extends DurabilityOption {
  min?: Integer;
  max?: Integer;
  /** The counter is decimal text, such as "-25", and not 8 bytes. */
  text?: boolean;
}

export interface BoundedResult {
  applied: boolean;
  /** The new value if it applied, and otherwise the unchanged one. */
  value: bigint;
}

/** Read as `stored OPERATOR given`, comparing unsigned bytes. */
export type Operator = "==" | "!=" | "<" | "<=" | ">" | ">=";
