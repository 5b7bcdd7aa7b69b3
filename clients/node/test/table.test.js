"use strict";

const assert = require("node:assert/strict");
const { randomBytes } = require("node:crypto");
const { test } = require("node:test");

const { Client, Delete, Put, encodeInt64 } = require("..");
const { SERVER, connect, newTable, shown, times, uniqueName } = require("./support");

const VERSIONED = { f: { maxVersions: 5 }, g: {} };

test("a put comes back as cells", async (t) => {
  const table = await newTable(t);
  assert.deepEqual(await table.get("r"), []);
  await table.put(new Put("r").add("f", "a:b", "✓").add("g", "", "2", 7), { timestamp: 5, durability: "ASYNC_WAL" });
  const [row, family, qualifier, value] = ["r", "f", "a:b", "✓"].map((text) => Buffer.from(text));
  const cells = await table.get("r", { columns: ["f:a:b"] });
  assert.deepEqual(cells, [{ row, column: { family, qualifier, value, timestamp: 5 } }]);
  assert.deepEqual(shown(await table.get("r", { columns: ["g"], timestamp: 7 })), ["g:=2"]);
  assert.deepEqual(shown(await table.get("r", { filter: "ValueFilter(=, 'binary:2')" })), ["g:=2"]);
  assert.deepEqual([await table.exists("r"), await table.exists("r", { columns: ["f:x"] })], [true, false]);
});

test("any bytes and any timestamp arrive intact", async (t) => {
  const table = await newTable(t);
  const [row, qualifier, value] = [Uint8Array.of(0, 255), Buffer.of(0x80), randomBytes(3 << 20)];
  await table.put(new Put(row).add("f", qualifier, value, 2n ** 62n + 1n));
  const [{ column }] = await table.get(row, { columns: [["f", qualifier]] });
  assert.ok(column.value.equals(value));
  assert.equal(column.timestamp, 2n ** 62n + 1n);
});

test("a Buffer may be reused as soon as the call is made", async (t) => {
  const table = connect(t).table((await newTable(t)).name);
  const value = Buffer.from("old");
  const putting = table.put(new Put("r").add("f", "q", value));
  value.write("new");
  await putting;
  assert.deepEqual(shown(await table.get("r")), ["f:q=old"]);
});

test("versions are read and deleted by their timestamps", async (t) => {
  const table = await newTable(t, VERSIONED);
  for (const time of [1, 2, 3, 4, 5]) await table.put(new Put("r").add("f", "q", `${time}`, time));
  const versions = async (more) => (await table.get("r", { maxVersions: 9, ...more })).map((c) => c.column.timestamp);
  assert.deepEqual(await versions({ timeRange: { from: 2, before: 4 } }), [3, 2]);
  await table.delete(new Delete("r").addVersion("f", "q", 4));
  await table.delete(new Delete("r").add("f", "q"), { timestamp: 1 });
  assert.deepEqual(await versions(), [5, 3, 2]);
  await table.delete("r", { timestamp: 2 });
  assert.deepEqual(await versions(), [5, 3]);
});

test("a delete may mix families and columns, alone, in a batch or under a condition", async (t) => {
  const table = await newTable(t);
  const ways = [
    (what) => table.delete(what),
    (what) => table.batch([what, what]),
    (what) => table.checkAndDelete("r", "f:a", "1", what),
  ];
  for (const remove of ways) {
    await table.put(new Put("r").add("f", "a", "1").add("f", "b", "2").add("g", "c", "3"));
    await remove(new Delete("r").add("f", "a").addFamily("g"));
    assert.deepEqual(shown(await table.get("r")), ["f:b=2"]);
  }
});

test("batches and row mutations apply in order", async (t) => {
  const table = await newTable(t);
  const put = (row, value) => new Put(row).add("f", "q", value);
  await table.batch([put("a", "1"), put("b", "1"), new Delete("a"), new Delete("b"), put("b", "2")]);
  await table.mutateRow("c", [put("c", "1"), new Delete("c"), new Put("c").add("g", "q", "3")]);
  assert.deepEqual((await table.getMany(["c", "a", "b"])).map(shown), [["g:q=3"], [], ["f:q=2"]]);
  assert.deepEqual(await table.existsMany(["a", "b"]), [false, true]);
  assert.deepEqual([await table.batch([]), await table.getMany([])], [undefined, []]);
});

test("conditions read as stored OPERATOR given", async (t) => {
  const table = await newTable(t);
  const put = new Put("r").add("f", "q", "5");
  assert.equal(await table.checkAndMutate("r", "f:q", "!=", null, [put]), false);
  assert.equal(await table.checkAndPut("r", "f:q", null, put), true);
  assert.equal(await table.checkAndPut("r", "f:q", null, put), false);
  const holdsFor = { "==": "5", "!=": "46", "<": "6", "<=": "56", ">": "4", ">=": "45" };
  for (const [operator, givens] of Object.entries(holdsFor)) {
    for (const given of "456") {
      assert.equal(await table.checkAndMutate("r", "f:q", operator, given, [put]), givens.includes(given), operator);
    }
  }
  assert.equal(await table.checkAndDelete("r", "f:q", "4", new Delete("r")), false);
  assert.equal(await table.checkAndDelete("r", "f:q", "5", new Delete("r")), true);
  assert.equal(await table.getValue("r", "f:q"), null);
});

test("increments are exact BigInts, and appends give the whole value", async (t) => {
  const table = await newTable(t);
  assert.equal(await table.increment("r", "f:n", 2n ** 60n), 2n ** 60n);
  assert.deepEqual(await table.incrementColumns("r", { "g:n": -2, "f:n": 1 }), { "g:n": -2n, "f:n": 2n ** 60n + 1n });
  await table.append("r", "f:s", "a");
  assert.equal(String(await table.append("r", "f:s", "b")), "ab");
});

test("a bounded increment stops at its bounds", async (t) => {
  const table = await newTable(t);
  await table.put(new Put("r").add("f", "n", encodeInt64(100)).add("f", "text", "25"));
  const results = await Promise.all(times(50, () => table.incrementWithin("r", "f:n", -3, { min: 0 })));
  assert.equal(results.filter(({ applied }) => applied).length, 33);
  assert.deepEqual(await table.incrementWithin("r", "f:n", 5, { max: 5 }), { applied: false, value: 1n });
  assert.deepEqual(await table.incrementWithin("r", "f:text", -30, { text: true }), { applied: true, value: -5n });
  assert.equal(String(await table.getValue("r", "f:text")), "-5");
});

test("pipelined calls each get their own answer", async (t) => {
  const table = await newTable(t);
  const amounts = times(3000, (index) => BigInt(index));
  assert.deepEqual(await Promise.all(amounts.map((amount) => table.increment(`r${amount}`, "f:n", amount))), amounts);
});

test("the server's refusals have codes", async (t) => {
  const table = await newTable(t);
  await assert.rejects(connect(t).table(uniqueName()).increment("r", "f:n", 1), { code: "TABLE_NOT_FOUND" });
  await assert.rejects(table.get("r", { columns: ["x"] }), { code: "FAMILY_NOT_FOUND" });
  await table.put(new Put("r").add("f", "q", "text"));
  await assert.rejects(table.increment("r", "f:q", 1), { name: "CellarError", code: "REFUSED" });
});

test("a bad argument is refused, and nothing is written", async (t) => {
  const table = await newTable(t);
  const put = new Put("r").add("f", "q", "v");
  const mistakes = [
    [() => table.get(undefined), /row must be a string or Buffer, not undefined/],
    [() => table.delete(""), /row must not be empty/],
    [() => table.get("r", { columns: [] }), /columns is empty/],
    [() => table.get("r", { column: "f:q" }), /cannot have 'column'/],
    [() => table.put(new Put("r").add("f", "q", 10)), /use String\(n\)/],
    [() => table.put(new Put("r").add("f", "q", "\udc00")), /well-formed Unicode/],
    [() => table.put(new Put("r")), /needs a cell/],
    [() => table.put([put]), /use batch/],
    [() => table.put(put, { durability: "sync" }), /one of USE_DEFAULT/],
    [() => table.delete(new Delete("r").add("f", undefined)), /qualifier must be/],
    [() => table.batch([put, "r"]), /a Put or a Delete/],
    [() => table.checkAndPut("r", "f:q", undefined, put), /null for an absent one/],
    [() => table.checkAndPut("other", "f:q", null, put), /the call's row/],
    [() => table.checkAndMutate("r", "f:q", "<", null, [put]), /== or !=/],
    [() => table.increment("r", "f", 1), /family:qualifier/],
    [() => table.increment("r", "f:n", 2 ** 53), /safe integer/],
    [() => table.increment("r", "f:n", 2n ** 63n), /amount must be from/],
    [() => table.increment("r", "f:n", -1, { min: 0 }), /cannot have 'min'/],
    [() => table.incrementWithin("r", "f:n", -1, { minimum: 0 }), /cannot have 'minimum'/],
    [() => table.incrementWithin("r", "f:n", -1, { min: undefined }), /min must be/],
    [() => table.incrementWithin("r", "f:n", -1, { min: 1, max: 0 }), /max must be from 1/],
    [() => new Client({ ...SERVER, poolSize: 0 }), /poolSize must be/],
    [() => new Client({ ...SERVER, zookeeperHosts: ["127.0.0.1"] }), /either/],
    [() => new Client({ zookeeperHosts: ["a,b"] }), /host:port/],
  ];
  for (const [call, message] of mistakes) await assert.rejects(async () => call(), message);
  assert.equal(await table.exists("r"), false);
});
