// usage: node client.js HOST PORT TABLE SCENARIO
// Runs one scenario with the npm package `hbase`, and prints what it observed as JSON.
"use strict";

const { promisify } = require("node:util");
const hbase = require("hbase");

const [host, port, tableName, scenario] = process.argv.slice(2);
const client = hbase({ host, port: Number(port), encoding: "utf8" });
const table = client.table(tableName);

const call = (object, method, ...args) => promisify(object[method]).apply(object, args);
const onRow = (key, method, ...args) => call(table.row(key), method, ...args);
const statusOf = (promise) => promise.then(() => 200).catch((error) => error.code);
const valuesOf = (cells) => cells.map((cell) => cell.$);
const keyOf = (number) => `row${String(number).padStart(4, "0")}`;

const scenarios = {
  async tables() {
    const seen = { "exists at first": await call(table, "exists") };
    await call(table, "create", "f");
    await call(table, "update", { ColumnSchema: [{ name: "g", VERSIONS: 3 }] });
    seen.families = (await call(table, "schema")).ColumnSchema.map((family) => [family.name, family.VERSIONS]);
    seen.listed = (await call(client, "tables")).some((each) => each.name === tableName);
    seen.regions = (await call(table, "regions")).Region.length;
    seen.api = (await call(client, "version")).REST;
    seen.nodes = (await call(client, "status_cluster")).LiveNodes.length;
    await call(table, "delete");
    seen["exists at last"] = await call(table, "exists");
    return seen;
  },

  async rows() {
    await call(table, "create", { ColumnSchema: [{ name: "f", VERSIONS: 5 }] });
    const key = "a/b,c d+é%";
    for (const timestamp of [10, 20, 30]) await onRow(key, "put", ["f:q"], [`v${timestamp}`], [timestamp]);
    await onRow(null, "put", [
      { key: "many1", column: "f:a", $: "1", timestamp: 5 },
      { key: "many2", column: "f:a", $: "✓" },
    ]);
    const seen = {
      newest: await onRow(key, "get", "f:q"),
      between: valuesOf(await onRow(key, "get", "f:q", { start: 10, end: 30, v: 5 })),
      glob: (await onRow("many*", "get")).map((cell) => [cell.key, cell.$]),
      "missing family": await statusOf(onRow(key, "put", "nope:q", "v")),
    };
    await onRow(key, "delete", "f:q");
    seen["exists after delete"] = await onRow(key, "exists");
    return seen;
  },

  async scans() {
    await call(table, "create", "f");
    const cellsOfRow = (number) => ["f:a", "f:b"].map((column) => ({ key: keyOf(number), column, $: `${number}` }));
    await onRow(null, "put", Array.from({ length: 1200 }, (_, number) => cellsOfRow(number)).flat());
    const filter = { type: "ValueFilter", op: "EQUAL", comparator: { type: "RegexStringComparator", value: "^11.$" } };
    let streamed = 0;
    for await (const cell of table.scan({ batch: 7 })) streamed += cell.key === keyOf(cell.$) ? 1 : 0;
    return {
      streamed,
      range: valuesOf(await call(table, "scan", { startRow: keyOf(5), endRow: keyOf(8), column: "f:b" })),
      filtered: valuesOf(await call(table, "scan", { column: "f:a", filter })),
      "missing family": await statusOf(call(table, "scan", { column: "nope" })),
    };
  },
};

scenarios[scenario]().then((seen) => console.log(JSON.stringify(seen)));
