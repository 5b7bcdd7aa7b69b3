// Schemas on the wire. The numbers are the field ids and enum values of idl/hbase2.thrift.

import { checkChoice, checkCount, checkFlag, checkName, checkOptions, checkRecord, checkText } from "../arguments";
import type { FamilySettings, Region, TableDescription, TableSettings } from "../schemas";
import type { Writer } from "./writer";
import { DURABILITIES } from "./writes";

export type Fields = Record<number, unknown>;

interface Setting {
  id: number;
  write(out: Writer, value: unknown, name: string): unknown;
  read(field: unknown): unknown;
}

function count(id: number): Setting {
  return { id, write: (out, value, name) => out.i32(id, checkCount(value, name, 0)), read: (field) => field };
}

function flag(id: number): Setting {
  return { id, write: (out, value, name) => out.bool(id, checkFlag(value, name)), read: (field) => field };
}

function choice(id: number, values: Record<string, number>): Setting {
  return {
    id,
    write: (out, value, name) => out.i32(id, checkChoice(value, name, values)),
    read: (field) => Object.keys(values).find((name) => values[name] === field),
  };
}

function texts(id: number): Setting {
  return {
    id,
    write(out, value, name) {
      const entries = Object.entries(checkRecord(value as object, name));
      out.binaryMap(
        id,
        entries.map(([key, text]) => [key, checkText(text, `${name}.${key}`)]),
      );
    },
    read: (field) => Object.fromEntries((field as Buffer[][]).map((pair) => pair.map(String))) as unknown,
  };
}

const FAMILY: Record<keyof FamilySettings, Setting> = {
  attributes: texts(2),
  configuration: texts(3),
  blockSize: count(4),
  bloomFilter: choice(5, { NONE: 0, ROW: 1, ROWCOL: 2, ROWPREFIX_FIXED_LENGTH: 3 }),
  compression: choice(6, { LZO: 0, GZ: 1, NONE: 2, SNAPPY: 3, LZ4: 4, BZIP2: 5, ZSTD: 6 }),
  blockEncoding: choice(8, { NONE: 0, PREFIX: 2, DIFF: 3, FAST_DIFF: 4, ROW_INDEX_V1: 7 }),
  keepDeletedCells: choice(9, { FALSE: 0, TRUE: 1, TTL: 2 }),
  maxVersions: count(10),
  minVersions: count(11),
  replicationScope: count(12),
  ttlSeconds: count(13),
  blockCache: flag(14),
  inMemory: flag(20),
};
const TABLE: Record<keyof TableSettings, Setting> = { attributes: texts(3), durability: choice(4, DURABILITIES) };
const NAMESPACE = { configuration: texts(2) };

function writeSettings(out: Writer, given: object, settings: Record<string, Setting>, what: string): void {
  const values = checkOptions(given as Record<string, unknown>, Object.keys(settings), what);
  for (const [name, setting] of Object.entries(settings)) {
    if (values[name] !== undefined) setting.write(out, values[name], name);
  }
}

function settingsIn(fields: Fields, settings: Record<string, Setting>): object {
  const present = Object.entries(settings).filter(([, { id }]) => id in fields);
  return Object.fromEntries(present.map(([name, setting]) => [name, setting.read(fields[setting.id])]));
}

export function writeTableName(out: Writer, table: string): Writer {
  const colon = checkName(table, "a table's name").indexOf(":");
  return out
    .struct(1)
    .binary(1, colon < 0 ? "default" : table.slice(0, colon))
    .binary(2, table.slice(colon + 1))
    .end();
}

export function writeFamily(out: Writer, name: string, settings: FamilySettings): Writer {
  writeSettings(out.binary(1, checkName(name, "family")), settings, FAMILY, `the settings of family ${name}`);
  return out;
}

export function writeTable(out: Writer, { name, families, ...settings }: TableDescription): Writer {
  writeTableName(out.struct(1), name);
  out.structs(2, Object.entries(checkRecord(families, "families")), (family) => writeFamily(out, ...family));
  writeSettings(out, settings, TABLE, "a table's settings");
  return out.end();
}

export function writeNamespace(out: Writer, name: string, configuration?: Record<string, string>): void {
  writeSettings(out.struct(1).binary(1, checkName(name, "namespace")), { configuration }, NAMESPACE, "a namespace");
  out.end();
}

export function configurationIn(fields: Fields): Record<string, string> {
  return (settingsIn(fields, NAMESPACE) as { configuration?: Record<string, string> }).configuration ?? {};
}

export function tableNameIn(fields: { 1?: Buffer; 2: Buffer }): string {
  const namespace = fields[1]?.toString() || "default";
  return (namespace === "default" ? "" : `${namespace}:`) + fields[2].toString();
}

export function tableIn(fields: { 1: { 2: Buffer }; 2?: { 1: Buffer }[] }): TableDescription {
  const families = (fields[2] ?? []).map((family) => [family[1].toString(), settingsIn(family, FAMILY)] as const);
  return { name: tableNameIn(fields[1]), families: Object.fromEntries(families), ...settingsIn(fields, TABLE) };
}

export function regionIn({
  1: server,
  2: region,
}: {
  1: { 1: Buffer; 2?: number };
  2: { 3?: Buffer; 4?: Buffer };
}): Region {
  const none = Buffer.alloc(0);
  return {
    startRow: region[3] ?? none,
    stopRow: region[4] ?? none,
    server: `${server[1].toString()}:${server[2] ?? 0}`,
  };
}
