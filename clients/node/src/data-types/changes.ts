// Values and changes, to and from the JSON of docs/data-types.md. It is built as text, which can hold any integer.

import { checkFlag, checkInteger, checkList, checkOptions, checkRecord, checkText, type Integer } from "../arguments";

export interface SetChange {
  add?: readonly string[];
  remove?: readonly string[];
}

export interface MapValue {
  counters: Record<string, bigint>;
  sets: Record<string, string[]>;
  registers: Record<string, string>;
  flags: Record<string, boolean>;
  maps: Record<string, MapValue>;
}

export interface MapChange {
  /** What to add to each. */
  counters?: Readonly<Record<string, Integer>>;
  sets?: Readonly<Record<string, SetChange>>;
  registers?: Readonly<Record<string, string>>;
  flags?: Readonly<Record<string, boolean>>;
  maps?: Readonly<Record<string, MapChange>>;
  /** Fields to remove, before the rest is applied. */
  remove?: { readonly [Group in keyof MapValue]?: readonly string[] };
}

/** The members of a JSON object, with their values as JSON text. */
export type Members = [name: string, json: string][];

/** How one type is written and read. */
export interface Kind<Value, Change> {
  encode(change: Change): Members;
  /** `json` is undefined for an absent key. */
  decode(json: unknown): Value;
}

export function objectOf(members: Members): string {
  return `{${members.map(([name, json]) => `${JSON.stringify(name)}:${json}`).join(",")}}`;
}

function checkTexts(texts: readonly string[], name: string): string[] {
  return Array.from(checkList(texts, name), (text) => checkText(text, `each of ${name}`));
}

export const COUNTER: Kind<bigint, Integer> = {
  encode: (amount) => [["increment", String(checkInteger(amount, "amount"))]],
  decode: (json = "0") => BigInt(json as string),
};

export const REGISTER: Kind<string | null, string> = {
  encode: (value) => [["assign", JSON.stringify(checkText(value, "a register's value"))]],
  decode: (json = null) => json as string | null,
};

export const FLAG: Kind<boolean, boolean> = {
  encode: (value) => [[checkFlag(value, "a flag's value") ? "enable" : "disable", "true"]],
  decode: (json) => json === true,
};

export const SET: Kind<string[], SetChange> = {
  encode(change) {
    const { add = [], remove = [] } = checkOptions(change, ["add", "remove"], "a set's change");
    // In this order, a member that is in both stays, with a context or without.
    return [
      ["remove_all", JSON.stringify(checkTexts(remove, "remove"))],
      ["add_all", JSON.stringify(checkTexts(add, "add"))],
    ];
  },
  decode: (json = []) => json as string[],
};

export const MAP: Kind<MapValue, MapChange> = {
  encode(change) {
    const { remove = {}, ...groups } = checkOptions(change, [...GROUP_NAMES, "remove"], "a map's change");
    const removes = byGroup(checkOptions(remove, GROUP_NAMES, "remove"), (names, group) =>
      JSON.stringify(checkTexts(names, `remove.${group}`)),
    );
    const updates = byGroup<object>(groups, (changes, group) => {
      const fields = Object.entries(checkRecord(changes, group));
      return objectOf(fields.map(([name, part]) => [checkText(name, "a field"), objectOf(GROUPS[group].encode(part))]));
    });
    return [
      ["remove", removes],
      ["update", updates],
    ];
  },
  decode(json = {}) {
    const groups = GROUP_NAMES.map((group) => {
      const suffix = `_${group.slice(0, -1)}`; // As in "visits_counter".
      // With a prototype, a field named "constructor" would never be absent.
      const fields = Object.create(null) as Record<string, unknown>;
      for (const [name, value] of Object.entries(json as object)) {
        if (name.endsWith(suffix)) fields[name.slice(0, -suffix.length)] = GROUPS[group].decode(value);
      }
      return [group, fields];
    });
    return Object.fromEntries(groups) as MapValue;
  },
};

const GROUPS: Record<keyof MapValue, Kind<unknown, unknown>> = {
  counters: COUNTER,
  sets: SET,
  registers: REGISTER,
  flags: FLAG,
  maps: MAP,
};
const GROUP_NAMES = Object.keys(GROUPS) as (keyof MapValue)[];

/** A JSON object with a member for each group that is given. */
function byGroup<T>(
  given: { [Group in keyof MapValue]?: T },
  encode: (part: T, group: keyof MapValue) => string,
): string {
  return objectOf(
    GROUP_NAMES.flatMap((group): Members => (given[group] === undefined ? [] : [[group, encode(given[group], group)]])),
  );
}
