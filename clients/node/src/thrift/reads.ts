// The calls that read rows. The numbers are the field ids of idl/hbase2.thrift.

import {
  checkBytes,
  checkColumnOrFamily,
  checkCount,
  checkFlag,
  checkInteger,
  checkList,
  checkOptions,
  checkRow,
  checkTimestamp,
  INT64_MAX,
  type Bytes,
} from "../arguments";
import type { Cell, GetOptions, ReadOptions } from "../rows";
import type { Reader } from "./reader";
import { readBool, Request, type Decode } from "./request";
import type { Writer } from "./writer";

export const READ_OPTIONS = ["columns", "maxVersions", "timeRange", "filter", "cacheBlocks"] as const;
const GET_OPTIONS = [...READ_OPTIONS, "timestamp"] as const;
const GET_IDS = { columns: 2, timeRange: 4, maxVersions: 5, filter: 6, cacheBlocks: 11 };
const SCAN_IDS = { columns: 3, maxVersions: 5, timeRange: 6, filter: 7, cacheBlocks: 12 };
const EMPTY: Buffer = Buffer.alloc(0);

function readColumn(reader: Reader): Cell["column"] {
  const column: Cell["column"] = { family: EMPTY, qualifier: EMPTY, value: EMPTY, timestamp: 0 };
  for (let id; (id = reader.nextField()) >= 0;) {
    if (id === 1) column.family = reader.binary();
    else if (id === 2) column.qualifier = reader.binary();
    else if (id === 3) column.value = reader.binary();
    else if (id === 4) column.timestamp = reader.integer();
    else reader.any();
  }
  return column;
}

export function readCells(reader: Reader): Cell[] {
  let row = EMPTY;
  let columns: Cell["column"][] = [];
  for (let id; (id = reader.nextField()) >= 0;) {
    if (id === 1) row = reader.binary();
    else if (id === 2) columns = reader.list(readColumn);
    else reader.any();
  }
  return columns.map((column) => ({ row, column }));
}

function readRows(reader: Reader): Cell[][] {
  return reader.list(readCells);
}

function writeSelection(out: Writer, options: ReadOptions, ids: typeof GET_IDS): void {
  const { columns, maxVersions, timeRange, filter, cacheBlocks } = options;
  if (columns !== undefined) {
    // The server would take it for every column.
    if (checkList(columns, "columns").length === 0) throw new RangeError("columns is empty; leave it out to read all");
    out.structs(ids.columns, columns, (column) => {
      const [family, qualifier] = checkColumnOrFamily(column);
      out.binary(1, family).binary(2, qualifier);
    });
  }
  if (timeRange !== undefined) {
    const { from = 0, before = INT64_MAX } = checkOptions(timeRange, ["from", "before"], "timeRange");
    const start = checkInteger(from, "timeRange.from", 0n);
    out
      .struct(ids.timeRange)
      .i64(1, start)
      .i64(2, checkInteger(before, "timeRange.before", start))
      .end();
  }
  if (maxVersions !== undefined) out.i32(ids.maxVersions, checkCount(maxVersions, "maxVersions"));
  if (filter !== undefined) out.binary(ids.filter, checkBytes(filter, "filter"));
  if (cacheBlocks !== undefined) out.bool(ids.cacheBlocks, checkFlag(cacheBlocks, "cacheBlocks"));
}

function writeGet(out: Writer, row: Bytes, options: GetOptions): Writer {
  writeSelection(out.binary(1, checkRow(row)), options, GET_IDS);
  return out.i64(3, checkTimestamp(options.timestamp));
}

function checkGetOptions(options: GetOptions): void {
  const { timestamp, timeRange } = checkOptions(options, GET_OPTIONS);
  if (timestamp !== undefined && timeRange !== undefined) throw new TypeError("give either timestamp or timeRange");
}

function ofRow<T>(name: string, decode: Decode<T>) {
  return (table: string, row: Bytes, options: GetOptions): Request<T> => {
    checkGetOptions(options);
    const request = new Request(name, false, decode);
    writeGet(request.arguments.binary(1, table).struct(2), row, options).end();
    return request;
  };
}

function ofRows<T>(name: string, decode: Decode<T>) {
  return (table: string, rows: readonly Bytes[], options: GetOptions): Request<T[]> => {
    checkGetOptions(options);
    const request = new Request(name, false, (reader) => reader.list(decode));
    const out = request.arguments;
    out.binary(1, table).structs(2, checkList(rows, "rows"), (row) => writeGet(out, row, options));
    request.isSlow = true;
    return request;
  };
}

export const get = ofRow("get", readCells);
export const exists = ofRow("exists", readBool);
export const getMultiple = ofRows("getMultiple", readCells);
export const existsAll = ofRows("existsAll", readBool);

/** A scan as the server takes it. An empty bound is the table's end. */
export interface Scan {
  selection: ReadOptions;
  start: Buffer;
  stop: Buffer;
  reversed: boolean;
  caching: number;
}

function ofScan<T>(request: Request<T>, table: string, scan: Scan): Request<T> {
  const out = request.arguments.binary(1, table).struct(2);
  writeSelection(out, scan.selection, SCAN_IDS);
  out.binary(1, scan.start).binary(2, scan.stop).i32(4, scan.caching).bool(11, scan.reversed).end();
  request.isSlow = true;
  return request;
}

export function openScanner(table: string, scan: Scan): Request<number> {
  return ofScan(new Request("openScanner", false, (reader) => reader.i32()), table, scan);
}

/** The first `scan.caching` rows, leaving no scanner open. */
export function getScannerResults(table: string, scan: Scan): Request<Cell[][]> {
  const request = ofScan(new Request("getScannerResults", false, readRows), table, scan);
  request.arguments.i32(3, scan.caching);
  return request;
}

export function getScannerRows(scanner: number, count: number): Request<Cell[][]> {
  const request = new Request("getScannerRows", false, readRows);
  request.arguments.i32(1, scanner).i32(2, count);
  request.isSlow = true;
  return request;
}

export function closeScanner(scanner: number): Request<void> {
  const request = new Request<void>("closeScanner", false);
  request.arguments.i32(1, scanner);
  return request;
}
