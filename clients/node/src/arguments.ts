// Checks of what callers pass. Nothing is coerced: "undefined" as a row key, or a rounded amount, is a silent loss.

import { inspect, types } from "node:util";

/** A string stands for its UTF-8. */
export type Bytes = string | Uint8Array;
/** A `number` must be a safe integer. */
export type Integer = number | bigint;
/** `"family:qualifier"`, or the two apart. */
export type Column = string | readonly [family: string, qualifier: Bytes];

export const INT32_MAX = 2 ** 31 - 1;
export const INT64_MIN = -(2n ** 63n);
export const INT64_MAX = 2n ** 63n - 1n;

const LONE_SURROGATE = /\p{Surrogate}/u;

function shown(value: unknown): string {
  return inspect(value, { depth: 0, maxStringLength: 40, maxArrayLength: 4, breakLength: Infinity });
}

export function mistake(name: string, wanted: string, value: unknown, Kind = TypeError): Error {
  return new Kind(`${name} must be ${wanted}, not ${shown(value)}`);
}

export function checkText(value: unknown, name: string): string {
  if (typeof value !== "string") throw mistake(name, "a string", value);
  if (LONE_SURROGATE.test(value)) throw mistake(name, "well-formed Unicode", value);
  return value;
}

export function checkName(value: unknown, name: string): string {
  if (value === "") throw new RangeError(`${name} must not be empty`);
  return checkText(value, name);
}

export function checkBytes(value: unknown, name: string): Bytes {
  if (typeof value === "string") return checkText(value, name);
  if (types.isUint8Array(value)) return value;
  const isNumeric = typeof value === "number" || typeof value === "bigint";
  throw mistake(name, `a string or Buffer${isNumeric ? " (use String(n), or encodeInt64(n) for 8 bytes)" : ""}`, value);
}

export function checkRow(value: unknown): Bytes {
  const row = checkBytes(value, "row");
  if (row.length === 0) throw new RangeError("row must not be empty");
  return row;
}

/** Always a copy, so the caller is free to reuse its own. */
export function toBuffer(bytes: Bytes): Buffer {
  return Buffer.from(bytes);
}

export function checkInteger(value: unknown, name: string, min = INT64_MIN, max = INT64_MAX): bigint {
  if (typeof value !== "bigint" && !Number.isSafeInteger(value)) {
    throw mistake(name, "a BigInt or a safe integer", value, typeof value === "number" ? RangeError : TypeError);
  }
  const integer = BigInt(value as Integer);
  if (integer < min || integer > max) throw mistake(name, `from ${min} to ${max}`, value, RangeError);
  return integer;
}

export function checkCount(value: unknown, name: string, min = 1, max = INT32_MAX): number {
  if (typeof value !== "number") throw mistake(name, "a number", value);
  if (!Number.isInteger(value) || value < min || value > max) {
    throw mistake(name, `an integer from ${min} to ${max}`, value, RangeError);
  }
  return value;
}

export function checkTimestamp(value: unknown, name = "timestamp"): bigint | undefined {
  return value === undefined ? undefined : checkInteger(value, name, 0n);
}

export function checkFlag(value: unknown, name: string): boolean {
  if (typeof value !== "boolean") throw mistake(name, "true or false", value);
  return value;
}

export function checkList<T>(value: readonly T[], name: string): readonly T[] {
  if (!Array.isArray(value)) throw mistake(name, "an array", value);
  return value as readonly T[];
}

export function checkFunction(value: unknown, name: string): void {
  if (typeof value !== "function") throw mistake(name, "a function", value);
}

/** What `choices` has under the name that the caller gave. */
export function checkChoice<T>(value: unknown, name: string, choices: Readonly<Record<string, T>>): T {
  if (typeof value === "string" && Object.hasOwn(choices, value)) return choices[value] as T;
  throw mistake(name, `one of ${Object.keys(choices).join(", ")}`, value);
}

export function checkRecord<T extends object>(value: T, name: string): T {
  if (Object.prototype.toString.call(value) !== "[object Object]") throw mistake(name, "an object", value);
  return value;
}

/** Refuses a misspelt or misplaced option, such as a bound given to a plain increment. */
export function checkOptions<T extends object>(options: T, known: readonly (keyof T)[], name = "options"): T {
  for (const key in checkRecord(options, name)) {
    if (!known.includes(key)) throw new TypeError(`${name} cannot have ${shown(key)}; use ${known.join(", ")}`);
  }
  return options;
}

/** A name with no colon is a whole family, which has no qualifier. */
export function checkColumnOrFamily(column: unknown): [family: string, qualifier?: Bytes] {
  if (Array.isArray(column) && column.length === 2) {
    return [checkName(column[0], "family"), checkBytes(column[1], "qualifier")];
  }
  if (typeof column !== "string") throw mistake("column", '"family:qualifier" or [family, qualifier]', column);
  const colon = checkName(column, "column").indexOf(":");
  return colon < 0 ? [column] : [checkName(column.slice(0, colon), "family"), column.slice(colon + 1)];
}

export function checkColumn(column: unknown): [family: string, qualifier: Bytes] {
  const [family, qualifier] = checkColumnOrFamily(column);
  if (qualifier === undefined) throw mistake("column", '"family:qualifier"', column);
  return [family, qualifier];
}
