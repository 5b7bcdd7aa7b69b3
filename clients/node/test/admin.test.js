"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");

const { connect, fill, keysOf, newTable, uniqueName } = require("./support");

test("a table keeps its settings through a description and back", async (t) => {
  const [{ admin }, name] = [connect(t), uniqueName()];
  const settings = { maxVersions: 3, ttlSeconds: 60, compression: "GZ", inMemory: true, configuration: { a: "b" } };
  await admin.createTable(name, { f: settings }, { durability: "ASYNC_WAL", splitKeys: ["m"] });
  await assert.rejects(admin.createTable(name, ["f"]), { code: "TABLE_EXISTS" });
  const description = await admin.describeTable(name);
  description.families.f.maxVersions = 4;
  await admin.modifyTable(description);
  const { durability, families } = await admin.describeTable(name);
  assert.equal(durability, "ASYNC_WAL");
  assert.deepEqual(families.f, { ...families.f, ...settings, maxVersions: 4 });
  const regions = await admin.listRegions(name);
  assert.deepEqual(
    regions.map(({ startRow, stopRow }) => `${startRow}-${stopRow}`),
    ["-m", "m-"],
  );
});

test("families come, change and go", async (t) => {
  const [{ admin }, { name }] = [connect(t), await newTable(t, ["f"])];
  await admin.addFamily(name, "g");
  await admin.modifyFamily(name, "g", { maxVersions: 2 });
  await admin.deleteFamily(name, "f");
  const { families } = await admin.describeTable(name);
  assert.deepEqual([Object.keys(families), families.g.maxVersions], [["g"], 2]);
  await assert.rejects(admin.addFamily(name, "h", { versions: 2 }), /cannot have 'versions'/);
});

test("a table is disabled, truncated and deleted", async (t) => {
  const [{ admin }, table] = [connect(t), await newTable(t)];
  await fill(table, ["r"]);
  await admin.disableTable(table.name);
  assert.equal(await admin.isTableEnabled(table.name), false);
  await assert.rejects(table.get("r"), { code: "TABLE_DISABLED" });
  await admin.enableTable(table.name);
  assert.deepEqual(await keysOf(table.scan()), ["r"]);
  await admin.disableTable(table.name);
  await admin.truncateTable(table.name);
  assert.deepEqual(await keysOf(table.scan()), []);
  assert.ok((await admin.listTables()).includes(table.name));
  await admin.disableTable(table.name);
  await admin.deleteTable(table.name);
  assert.equal(await admin.tableExists(table.name), false);
});

test("namespaces hold tables", async (t) => {
  const [{ admin }, namespace] = [connect(t), uniqueName().replace("-", "_")];
  await admin.createNamespace(namespace);
  await admin.modifyNamespace(namespace, { owner: "billing" });
  assert.deepEqual(await admin.describeNamespace(namespace), { owner: "billing" });
  await admin.createTable(`${namespace}:t`, ["f"]);
  assert.deepEqual(await admin.listTables(namespace), [`${namespace}:t`]);
  await admin.disableTable(`${namespace}:t`);
  await admin.deleteTable(`${namespace}:t`);
  assert.ok((await admin.listNamespaces()).includes(namespace));
  await admin.deleteNamespace(namespace);
  assert.ok(!(await admin.listNamespaces()).includes(namespace));
});
