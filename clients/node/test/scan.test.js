"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");

const { Relay, loseReply } = require("./relay");
const { fill, keysOf, newTable, shown } = require("./support");

const ROWS = [..."abcdefghij"];

async function watchedTable(t) {
  const [direct, relay] = [await newTable(t), await Relay.start(t)];
  await fill(direct, ROWS);
  return { relay, table: relay.client().table(direct.name) };
}

test("a scan keeps to its options", async (t) => {
  const { table } = await watchedTable(t);
  const cases = [
    [{}, "abcdefghij"],
    [{ startRow: "c", stopRow: "f" }, "cde"],
    [{ startRow: "f", stopRow: "c", reversed: true }, "fed"],
    [{ startRow: "b", limit: 4 }, "bcde"],
    [{ limit: 0 }, ""],
    [{ filter: "RowFilter(>, 'binary:h')" }, "ij"],
    [{ columns: ["g"] }, ""],
  ];
  for (const caching of [1, 2, 5, 100]) {
    for (const [options, keys] of cases) assert.deepEqual(await keysOf(table.scan({ ...options, caching })), [...keys]);
  }
  for await (const { cells } of table.scan({ limit: 1 })) assert.deepEqual(shown(cells), ["f:q=v"]);
  await assert.rejects(keysOf(table.scan({ start: "c" })), /cannot have 'start'/);
  await assert.rejects(keysOf(table.scan({ prefix: undefined })), /prefix must be/);
});

test("a prefix gives exactly its rows, in either direction", async (t) => {
  const table = await newTable(t);
  const keys = ["00", "0000", "01", "0100", "01ff", `01${"ff".repeat(12)}`, "02", "0200", "03", "ff", "ffff"];
  await fill(
    table,
    keys.map((hex) => Buffer.from(hex, "hex")),
  );
  for (const hex of ["", "04", ...keys]) {
    const [prefix, wanted] = [Buffer.from(hex, "hex"), keys.filter((key) => key.startsWith(hex))];
    assert.deepEqual(await keysOf(table.scan({ prefix }), "hex"), wanted);
    wanted.reverse();
    assert.deepEqual(await keysOf(table.scan({ prefix, reversed: true, caching: 1 }), "hex"), wanted);
    assert.deepEqual(await keysOf(table.scan({ prefix, reversed: true, limit: 1 }), "hex"), wanted.slice(0, 1));
  }
});

test("the scanner is closed however the loop ends", async (t) => {
  const { relay, table } = await watchedTable(t);
  await keysOf(table.scan());
  for await (const { row } of table.scan({ caching: 2 })) if (String(row) === "c") break;
  await assert.rejects(async () => {
    for await (const { row } of table.scan()) throw new Error(`stop at ${row}`);
  }, /stop at a/);
  await assert.rejects(keysOf(table.scan({ columns: ["x"] })), { code: "FAMILY_NOT_FOUND" });
  assert.deepEqual([relay.seen("openScanner").length, relay.seen("closeScanner").length], [4, 4]);
});

test("a scan that loses its scanner misses no row and repeats none", async (t) => {
  const { relay, table } = await watchedTable(t);
  const cases = [
    [{}, ROWS],
    [{ reversed: true }, [...ROWS].reverse()],
    [{ limit: 7 }, ROWS.slice(0, 7)],
  ];
  for (const [options, rows] of cases) {
    relay.next("getScannerRows", loseReply, undefined, loseReply, undefined, loseReply);
    assert.deepEqual(await keysOf(table.scan({ ...options, caching: 2 })), rows);
  }
});

test("a scan whose filter counts rows fails instead of starting the count again", async (t) => {
  const { relay, table } = await watchedTable(t);
  relay.next("getScannerRows", undefined, loseReply);
  await assert.rejects(keysOf(table.scan({ filter: "PageFilter(5)", caching: 2 })), { code: "CONNECTION_LOST" });
});

test("the row after a reversed prefix neither counts in a page nor ends a WHILE", async (t) => {
  const table = await newTable(t);
  await fill(table, ["é&1", "é&2", "é&3", "é'"]);
  const scan = (filter) => keysOf(table.scan({ prefix: "é&", reversed: true, filter }));
  assert.deepEqual(await scan("PageFilter(2)"), ["é&3", "é&2"]);
  assert.deepEqual(await scan("WHILE RowFilter(<, 'binary:é&4')"), ["é&3", "é&2", "é&1"]);
});

test("a reversed prefix may be as long as a row key", async (t) => {
  const [table, prefix] = [await newTable(t), "b".repeat(32_767)];
  await fill(table, ["a", prefix, "c"]);
  assert.deepEqual(await keysOf(table.scan({ prefix, reversed: true })), [prefix]);
});

test("a filter that only quotes the word WHILE does not stop a scan from going on", async (t) => {
  const { relay, table } = await watchedTable(t);
  relay.next("getScannerRows", undefined, loseReply);
  assert.deepEqual(await keysOf(table.scan({ filter: "ValueFilter(!=, 'binary:WHILE')", caching: 2 })), ROWS);
});
