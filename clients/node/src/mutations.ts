import { checkBytes, checkInteger, checkName, checkRow, checkTimestamp, type Bytes, type Integer } from "./arguments";

/** Cells to store in one row. Its Buffers are read when it is passed to a table, and not after. */
export class Put {
  readonly row: Bytes;
  /** @internal */
  readonly cells: { family: string; qualifier: Bytes; value: Bytes; timestamp?: bigint }[] = [];
  /** @internal */
  ttlMs?: bigint;

  constructor(row: Bytes) {
    this.row = checkRow(row);
  }

  add(family: string, qualifier: Bytes, value: Bytes, timestamp?: Integer): this {
    this.cells.push({
      family: checkName(family, "family"),
      qualifier: checkBytes(qualifier, "qualifier"),
      value: checkBytes(value, "value"),
      timestamp: checkTimestamp(timestamp),
    });
    return this;
  }

  /** Makes all its cells expire this long after their timestamps. */
  expireAfter(milliseconds: Integer): this {
    this.ttlMs = checkInteger(milliseconds, "milliseconds", 1n);
    return this;
  }
}

/** @internal The values are Thrift's TDeleteType. */
export enum DeleteKind {
  Version = 0,
  Column = 1,
  Family = 2,
}

/** @internal */
export interface DeletePart {
  kind: DeleteKind;
  family: string;
  qualifier?: Bytes;
  timestamp?: bigint;
}

/** What to remove from one row. With nothing added, that is the whole row. */
export class Delete {
  readonly row: Bytes;
  /** @internal */
  readonly parts: DeletePart[] = [];

  constructor(row: Bytes) {
    this.row = checkRow(row);
  }

  /** Every version of a column, or those at or before `timestamp`. */
  add(family: string, qualifier: Bytes, timestamp?: Integer): this {
    return this.#add(DeleteKind.Column, family, checkBytes(qualifier, "qualifier"), timestamp);
  }

  /** The version with that timestamp, or else the newest. */
  addVersion(family: string, qualifier: Bytes, timestamp?: Integer): this {
    return this.#add(DeleteKind.Version, family, checkBytes(qualifier, "qualifier"), timestamp);
  }

  /** As `add`, for every column of the family. */
  addFamily(family: string, timestamp?: Integer): this {
    return this.#add(DeleteKind.Family, family, undefined, timestamp);
  }

  #add(kind: DeleteKind, family: string, qualifier?: Bytes, timestamp?: Integer): this {
    this.parts.push({ kind, family: checkName(family, "family"), qualifier, timestamp: checkTimestamp(timestamp) });
    return this;
  }
}

export type Mutation = Put | Delete;
