// The calls that change rows. The numbers are the field ids and enum values of idl/hbase2.thrift.

import {
  checkBytes,
  checkChoice,
  checkColumn,
  checkFlag,
  checkInteger,
  checkList,
  checkOptions,
  checkRow,
  checkTimestamp,
  mistake,
  toBuffer,
  type Bytes,
  type Column,
  type Integer,
} from "../arguments";
import { Delete, Put, type DeletePart, type Mutation } from "../mutations";
import type { BoundedResult, Bounds, Cell, DurabilityOption, Operator, WriteOptions } from "../rows";
import { encodeInt64 } from "../values";
import { readCells } from "./reads";
import { readBool, Request, viaFields, type Decode } from "./request";

export const DURABILITIES = { USE_DEFAULT: 0, SKIP_WAL: 1, ASYNC_WAL: 2, SYNC_WAL: 3, FSYNC_WAL: 4 };
// The server reads a condition the other way round, as `given OPERATOR stored`.
const OPERATORS: Record<Operator, number> = { ">": 0, ">=": 1, "==": 2, "!=": 3, "<=": 4, "<": 5 };
const BOUNDS = ["min", "max", "text", "durability"] as const;

export interface Condition {
  row: Bytes;
  column: Column;
  operator: Operator;
  value: Bytes | null;
}

interface Defaults {
  durability?: number;
  timestamp?: bigint;
}

/** A Put, or as much of a Delete as one TDelete can say: parts of one kind. */
type Piece = Put | { row: Bytes; parts: DeletePart[] };

export function durabilityOf({ durability }: DurabilityOption): number | undefined {
  return durability === undefined ? undefined : checkChoice(durability, "durability", DURABILITIES);
}

function defaultsOf(options: WriteOptions): Defaults {
  checkOptions(options, ["durability", "timestamp"]);
  return { durability: durabilityOf(options), timestamp: checkTimestamp(options.timestamp) };
}

function piecesOf(mutation: Mutation): Piece[] {
  if (mutation instanceof Put) {
    if (mutation.cells.length === 0) throw new RangeError("a Put needs a cell; call its add()");
    return [mutation];
  }
  if (!(mutation instanceof Delete)) throw mistake("a mutation", "a Put or a Delete", mutation);
  const runs = runsOf(mutation.parts, (first, part) => first.kind === part.kind);
  return (runs.length > 0 ? runs : [[]]).map((parts) => ({ row: mutation.row, parts }));
}

function runsOf<T>(items: readonly T[], belongTogether: (first: T, item: T) => boolean): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && belongTogether(run[0], item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

function piecesOfRow(row: Bytes, mutations: readonly Mutation[]): Piece[] {
  if (checkList(mutations, "mutations").length === 0) throw new RangeError("mutations is empty");
  const pieces = mutations.flatMap(piecesOf);
  const stray = pieces.find((piece) => piece.row !== row && !toBuffer(piece.row).equals(toBuffer(row)));
  if (stray) throw mistake("a mutation's row", "the call's row", stray.row, RangeError);
  return pieces;
}

function begin<T>(name: string, table: string, decode?: Decode<T>): Request<T> {
  const request = new Request(name, true, decode);
  request.table = table;
  request.arguments.binary(1, table);
  return request;
}

function writePiece(request: Request<unknown>, piece: Piece, { durability, timestamp }: Defaults): void {
  const out = request.arguments.binary(1, piece.row).i64(3, timestamp);
  if (piece instanceof Put) {
    out.i32(6, durability).structs(2, piece.cells, (cell) => {
      out.binary(1, cell.family).binary(2, cell.qualifier).binary(3, cell.value).i64(4, cell.timestamp);
    });
    request.attributes(5, piece.ttlMs === undefined ? undefined : [["_ttl", encodeInt64(piece.ttlMs)]]);
    return;
  }
  if (piece.parts[0]) {
    // HBase takes no notice of a TDelete's own timestamp once it has columns.
    out.i32(4, piece.parts[0].kind).structs(2, piece.parts, (part) => {
      out
        .binary(1, part.family)
        .binary(2, part.qualifier)
        .i64(3, part.timestamp ?? timestamp);
    });
  }
  out.i32(7, durability);
  request.attributes(6);
}

function withPiece<T>(request: Request<T>, id: number, piece: Piece, defaults: Defaults): Request<T> {
  request.arguments.struct(id);
  writePiece(request, piece, defaults);
  request.arguments.end();
  return request;
}

function withPieces<T>(request: Request<T>, id: number, row: Bytes, pieces: Piece[], defaults: Defaults): Request<T> {
  const out = request.arguments.struct(id).binary(1, row);
  out.structs(2, pieces, (piece) => withPiece(request, piece instanceof Put ? 1 : 2, piece, defaults)).end();
  return request;
}

function loneOf(pieces: Piece[]): Piece | undefined {
  return pieces.length === 1 ? pieces[0] : undefined;
}

/** By the simplest call that can carry them. */
export function mutate(
  table: string,
  row: Bytes,
  mutations: readonly Mutation[],
  options: WriteOptions,
): Request<void> {
  const pieces = piecesOfRow(checkRow(row), mutations);
  const lone = loneOf(pieces);
  if (!lone) return withPieces(begin("mutateRow", table), 2, row, pieces, defaultsOf(options));
  return withPiece(begin(lone instanceof Put ? "put" : "deleteSingle", table), 2, lone, defaultsOf(options));
}

/** The calls that apply the mutations, in their order. */
export function batch(table: string, mutations: readonly Mutation[], options: WriteOptions): Request<void>[] {
  const defaults = defaultsOf(options);
  const steps = checkList(mutations, "mutations").map((mutation) => {
    const pieces = piecesOf(mutation);
    const method = pieces.length > 1 ? undefined : mutation instanceof Put ? "putMultiple" : "deleteMultiple";
    return { mutation, pieces, method };
  });
  return runsOf(steps, (first, step) => first.method !== undefined && first.method === step.method).map((run) => {
    const [{ mutation, method }] = run;
    if (method === undefined) return mutate(table, mutation.row, [mutation], options);
    const request = begin<void>(method, table);
    request.isBatch = request.isSlow = true;
    const pieces = run.flatMap((step) => step.pieces);
    request.arguments.structs(2, pieces, (piece) => writePiece(request, piece, defaults));
    return request;
  });
}

export function checkAndMutate(
  table: string,
  { row, column, operator, value }: Condition,
  mutations: readonly Mutation[],
  options: WriteOptions,
): Request<boolean> {
  const [family, qualifier] = checkColumn(column);
  const comparison = checkChoice(operator, "operator", OPERATORS);
  const given = value === null ? "" : checkBytes(value, "the expected value, unless it is null for an absent one,");
  if (given.length === 0 && operator !== "==" && operator !== "!=") {
    throw new RangeError(`a null or empty value goes with == or !=, not ${operator}`);
  }
  const pieces = piecesOfRow(checkRow(row), mutations);
  const lone = operator === "==" ? loneOf(pieces) : undefined;
  const method = !lone ? "checkAndMutate" : lone instanceof Put ? "checkAndPut" : "checkAndDelete";
  const request = begin(method, table, readBool);
  const out = request.arguments.binary(2, row).binary(3, family).binary(4, qualifier);
  if (lone) {
    out.binary(5, value ?? undefined);
    return withPiece(request, 6, lone, defaultsOf(options));
  }
  out.i32(5, comparison).binary(6, given);
  return withPieces(request, 7, row, pieces, defaultsOf(options));
}

export function increment(
  table: string,
  row: Bytes,
  amounts: readonly (readonly [Column, Integer])[],
  options: DurabilityOption,
): Request<Cell[]> {
  const request = begin("increment", table, readCells);
  const out = request.arguments.struct(2).binary(1, checkRow(row));
  out.structs(2, amounts, ([column, amount]) => {
    const [family, qualifier] = checkColumn(column);
    out.binary(1, family).binary(2, qualifier).i64(3, checkInteger(amount, "amount"));
  });
  request.attributes(4);
  out.i32(5, durabilityOf(checkOptions(options, ["durability"]))).end();
  return request;
}

export function append(
  table: string,
  row: Bytes,
  column: Column,
  value: Bytes,
  options: DurabilityOption,
): Request<Cell[]> {
  const request = begin("append", table, readCells);
  const out = request.arguments.struct(2).binary(1, checkRow(row));
  out.structs(2, [checkColumn(column)], ([family, qualifier]) => {
    out.binary(1, family).binary(2, qualifier).binary(3, checkBytes(value, "value"));
  });
  request.attributes(3);
  out.i32(4, durabilityOf(checkOptions(options, ["durability"]))).end();
  return request;
}

const readBoundedResult = viaFields((fields: { 1: boolean; 2: bigint }) => ({ applied: fields[1], value: fields[2] }));

export function incrementWithin(
  table: string,
  row: Bytes,
  column: Column,
  amount: Integer,
  bounds: Bounds,
): Request<BoundedResult> {
  const [family, qualifier] = checkColumn(column);
  const { min, max, text } = checkOptions(bounds, BOUNDS, "bounds");
  // A bound that is there but undefined is more likely a slip than a wish for none.
  const minimum = "min" in bounds ? checkInteger(min, "min") : undefined;
  const maximum = "max" in bounds ? checkInteger(max, "max", minimum) : undefined;
  const request = begin("cellarIncrementWithin", table, readBoundedResult);
  request.needs = "bounded-increments";
  const out = request.arguments.struct(2).binary(1, checkRow(row)).binary(2, family).binary(3, qualifier);
  out.i64(4, checkInteger(amount, "amount")).i64(5, minimum).i64(6, maximum);
  if (text !== undefined) out.bool(7, checkFlag(text, "text"));
  request.attributes(9);
  out.i32(8, durabilityOf(bounds)).end();
  return request;
}
