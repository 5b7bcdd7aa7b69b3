import { checkFlag, checkList, checkName, checkOptions, checkRecord, checkRow, type Bytes } from "./arguments";
import type { Caller } from "./net/retries";
import type { FamilySettings, Region, TableDescription, TableSettings } from "./schemas";
import * as wire from "./thrift/descriptors";
import { readBool, Request, viaFields, type Decode } from "./thrift/request";
import type { Writer } from "./thrift/writer";

type Encode = (out: Writer) => unknown;

function listOf<Fields, T>(convert: (fields: Fields) => T): Decode<T[]> {
  return viaFields((items: Fields[]) => items.map(convert));
}

function named(table: string): Encode {
  return (out) => wire.writeTableName(out, table);
}

/** Tables, families and namespaces. Changes carry no token, so one whose reply is lost has an unknown outcome. */
export class Admin {
  readonly #caller: Caller;

  /** @internal */
  constructor(caller: Caller) {
    this.#caller = caller;
  }

  /** `families` is their names, or their settings by name. */
  createTable(
    name: string,
    families: readonly string[] | Record<string, FamilySettings>,
    options: TableSettings & { splitKeys?: readonly Bytes[] } = {},
  ): Promise<void> {
    return this.#change("createTable", (out) => {
      const { splitKeys, ...settings } = checkOptions(options, ["durability", "attributes", "splitKeys"]);
      const byName = Array.isArray(families)
        ? Object.fromEntries(families.map((family) => [checkName(family, "family"), {}]))
        : (families as Record<string, FamilySettings>);
      wire.writeTable(out, { name, families: byName, ...settings });
      if (splitKeys !== undefined) out.binaries(2, checkList(splitKeys, "splitKeys").map(checkRow));
    });
  }

  describeTable(name: string): Promise<TableDescription> {
    return this.#ask("getTableDescriptor", named(name), viaFields(wire.tableIn));
  }

  /** Replaces the whole schema: a family that is left out is dropped. Start from what `describeTable` gives. */
  modifyTable(description: TableDescription): Promise<void> {
    return this.#change("modifyTable", (out) => wire.writeTable(out, checkRecord(description, "description")));
  }

  /** Those of one namespace, or of all. */
  listTables(namespace?: string): Promise<string[]> {
    const decode = listOf(wire.tableNameIn);
    if (namespace === undefined) return this.#ask("getTableNamesByPattern", (out) => out.bool(2, false), decode);
    return this.#ask("getTableNamesByNamespace", (out) => out.binary(1, checkName(namespace, "namespace")), decode);
  }

  tableExists(name: string): Promise<boolean> {
    return this.#ask("tableExists", named(name), readBool);
  }

  isTableEnabled(name: string): Promise<boolean> {
    return this.#ask("isTableEnabled", named(name), readBool);
  }

  enableTable(name: string): Promise<void> {
    return this.#change("enableTable", named(name));
  }

  disableTable(name: string): Promise<void> {
    return this.#change("disableTable", named(name));
  }

  /** The table must be disabled. */
  deleteTable(name: string): Promise<void> {
    return this.#change("deleteTable", named(name));
  }

  /** Empties a disabled table, and enables it. */
  truncateTable(name: string, options: { preserveSplits?: boolean } = {}): Promise<void> {
    return this.#change("truncateTable", (out) => {
      const { preserveSplits = true } = checkOptions(options, ["preserveSplits"]);
      wire.writeTableName(out, name).bool(2, checkFlag(preserveSplits, "preserveSplits"));
    });
  }

  listRegions(table: string): Promise<Region[]> {
    const encode: Encode = (out) => out.binary(1, checkName(table, "a table's name"));
    return this.#ask("getAllRegionLocations", encode, listOf(wire.regionIn));
  }

  addFamily(table: string, family: string, settings: FamilySettings = {}): Promise<void> {
    return this.#changeFamily("addColumnFamily", table, family, settings);
  }

  /** Replaces all its settings: those left out return to their defaults. */
  modifyFamily(table: string, family: string, settings: FamilySettings): Promise<void> {
    return this.#changeFamily("modifyColumnFamily", table, family, settings);
  }

  deleteFamily(table: string, family: string): Promise<void> {
    return this.#change("deleteColumnFamily", (out) => {
      wire.writeTableName(out, table).binary(2, checkName(family, "family"));
    });
  }

  createNamespace(name: string, configuration?: Record<string, string>): Promise<void> {
    return this.#change("createNamespace", (out) => wire.writeNamespace(out, name, configuration));
  }

  modifyNamespace(name: string, configuration: Record<string, string>): Promise<void> {
    return this.#change("modifyNamespace", (out) => wire.writeNamespace(out, name, configuration));
  }

  /** Its configuration. */
  describeNamespace(name: string): Promise<Record<string, string>> {
    const encode: Encode = (out) => out.binary(1, checkName(name, "namespace"));
    return this.#ask("getNamespaceDescriptor", encode, viaFields(wire.configurationIn));
  }

  deleteNamespace(name: string): Promise<void> {
    return this.#change("deleteNamespace", (out) => out.binary(1, checkName(name, "namespace")));
  }

  listNamespaces(): Promise<string[]> {
    const decode = listOf((namespace: { 1: Buffer }) => namespace[1].toString());
    return this.#ask("listNamespaceDescriptors", () => undefined, decode);
  }

  #changeFamily(method: string, table: string, family: string, settings: FamilySettings): Promise<void> {
    return this.#change(method, (out) =>
      wire.writeFamily(wire.writeTableName(out, table).struct(2), family, settings).end(),
    );
  }

  #ask<T>(method: string, encode: Encode, decode: Decode<T>): Promise<T> {
    return this.#run(new Request(method, false, decode), encode);
  }

  #change(method: string, encode: Encode): Promise<void> {
    return this.#run(new Request(method, true), encode);
  }

  async #run<T>(request: Request<T>, encode: Encode): Promise<T> {
    encode(request.arguments);
    request.isSlow = true;
    return await this.#caller.run(request);
  }
}
