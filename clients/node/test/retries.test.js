"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");

const { Delete, OutcomeUnknownError, Put, encodeInt64 } = require("..");
const { Relay, loseReply } = require("./relay");
const { connect, fill, keysOf, newTable, shown, uniqueName } = require("./support");

const HOUR_MS = 3_600_000;

async function setUp(t, clientOptions, relayOptions) {
  const [direct, relay] = [await newTable(t), await Relay.start(t, relayOptions)];
  const client = relay.client(clientOptions);
  return { direct, relay, client, table: client.table(direct.name) };
}

const tokensOf = (calls) => calls.flatMap((call) => call.tokens);
const add = (table) => table.increment("r", "f:n", 1);
const put = (row, value) => new Put(row).add("f", "q", value);
const unknownAfter = (code) => (error) =>
  error instanceof OutcomeUnknownError && /^outcome unknown/.test(error.message) && error.cause.code === code;

const WRITES = {
  put: [(table) => table.put(put("r", "v").expireAfter(HOUR_MS))],
  deleteSingle: [(table) => table.delete("r")],
  mutateRow: [(table) => table.mutateRow("r", [new Delete("r"), put("r", "v")])],
  putMultiple: [(table) => table.batch([put("r", "v"), put("s", "v")])],
  deleteMultiple: [(table) => table.batch([new Delete("s"), new Delete("r")])],
  checkAndPut: [(table) => table.checkAndPut("r", "f:q", null, put("r", "v")), true],
  checkAndDelete: [(table) => table.checkAndDelete("r", "f:q", null, new Delete("r")), true],
  checkAndMutate: [(table) => table.checkAndMutate("r", "f:q", "==", null, [new Delete("r"), put("r", "v")]), true],
  increment: [(table) => table.increment("r", "f:q", 1), 1n],
  append: [(table) => table.append("r", "f:q", "v"), Buffer.from("v")],
  cellarIncrementWithin: [(table) => table.incrementWithin("r", "f:q", 1, { max: 1 }), { applied: true, value: 1n }],
};

for (const [method, [write, answer]] of Object.entries(WRITES)) {
  test(`a retried ${method} gets its first answer, and does not undo a later write`, async (t) => {
    const { direct, relay, table } = await setUp(t);
    const overtake = (call) => call.pass().then(() => direct.put(put("r", "later")));
    relay.next(method, overtake, loseReply);
    assert.deepEqual(await write(table), answer);
    assert.equal(relay.seen(method).length, 3);
    assert.deepEqual(shown(await direct.get("r")), ["f:q=later"]);
  });
}

test("a silent server times out, and the write is retried", async (t) => {
  const { relay, client, table } = await setUp(t, { rpcTimeout: 300 });
  const errors = [];
  client.on("error", (error) => errors.push(error.code));
  relay.next("increment", (call) => call.neverAnswer());
  assert.equal(await add(table), 1n);
  assert.ok(errors.includes("TIMEOUT"));
});

test("a reply that belongs to another call is never taken", async (t) => {
  const { relay, table } = await setUp(t, { poolSize: 1 });
  relay.next("increment", (call) => call.pass().then(() => Buffer.alloc(0)));
  assert.deepEqual(await Promise.all([add(table), add(table)]), [1n, 2n]);
});

test("when retries run out, the error says whether anything may have happened", async (t) => {
  const { relay, table } = await setUp(t, { maxRetries: 2 });
  const busy = (call) => call.fail("the store is reopening", true);
  relay.next("increment", busy, busy, busy);
  await assert.rejects(add(table), { code: "UNAVAILABLE" });
  relay.next("increment", loseReply, busy, busy);
  await assert.rejects(add(table), unknownAfter("UNAVAILABLE"));
  assert.equal(relay.seen("increment").length, 6);
  relay.next("increment", loseReply, (call) => call.fail("TableNotEnabledException: t", false));
  await assert.rejects(add(table), unknownAfter("TABLE_DISABLED"));
  relay.next("increment", (call) => call.pass().then(() => call.fail("OutcomeUnknownException: sync failed", false)));
  assert.equal(await add(table), 3n);
  relay.always("get", loseReply);
  await assert.rejects(table.get("r"), { code: "CONNECTION_LOST" });
});

test("a server that never returns leaves a sent write unknown, and an unsent one unavailable", async (t) => {
  const { relay, client, table } = await setUp(t, { rpcTimeout: 300, maxRetries: 1 });
  relay.next("increment", (call) => call.pass().then(relay.stop));
  await assert.rejects(add(table), unknownAfter("UNAVAILABLE"));
  await assert.rejects(add(table), { code: "UNAVAILABLE", message: /ECONNREFUSED/ });
  await assert.rejects(client.ready, { code: "UNAVAILABLE" });
});

test("retries stop within the token window", async (t) => {
  const { relay, table } = await setUp(t, { maxRetries: Infinity });
  relay.always("cellarInfo", (call) => call.info({ windowMs: 300 }));
  relay.always("increment", loseReply);
  await assert.rejects(add(table), OutcomeUnknownError);
  assert.equal(new Set(tokensOf(relay.seen("increment"))).size, 1);
});

test("this machine's date plays no part in a token", async (t) => {
  t.mock.method(Date, "now", () => 0);
  const { relay, table } = await setUp(t);
  assert.equal(await add(table), 1n);
  assert.equal(tokensOf(relay.seen("increment")).length, 1);
});

for (const stepMs of [-HOUR_MS, HOUR_MS]) {
  test(`after the server's clock moves by ${-stepMs} ms, the client reads it again`, async (t) => {
    const { relay, table } = await setUp(t);
    relay.next(
      "cellarInfo",
      (call) => call.info({ nowMs: Date.now() + stepMs }),
      (call) => call.info({}),
    );
    assert.equal(await add(table), 1n);
    assert.equal(new Set(tokensOf(relay.seen("increment"))).size, 2);
  });
}

test("a write in doubt is not given a new token", async (t) => {
  const { relay, table } = await setUp(t);
  relay.next("increment", loseReply, (call) => call.fail("TokenExpiredException: too old", false));
  await assert.rejects(add(table), OutcomeUnknownError);
  assert.equal(relay.seen("increment").length, 2);
});

test("a retry never goes to other data, but a new call does", async (t) => {
  const { relay, table } = await setUp(t);
  relay.next("increment", (call) => {
    relay.always("cellarInfo", (asking) => asking.info({ clusterId: "another" }));
    return call.loseReply();
  });
  await assert.rejects(add(table), unknownAfter("CLUSTER_CHANGED"));
  assert.equal(relay.seen("increment").length, 1);
  assert.equal(await add(table), 2n);
});

test("a table that takes no tokens gets none, and no second attempt", async (t) => {
  const { relay, table } = await setUp(t);
  relay.always("cellarTakesTokens", (call) => call.answerFalse());
  relay.next("increment", (call) => call.fail("the store is reopening", true), loseReply);
  await assert.rejects(add(table), unknownAfter("CONNECTION_LOST"));
  assert.deepEqual(
    relay.seen("increment").map((call) => call.tokens),
    [[], []],
  );
});

test("a change of schema is not repeated", async (t) => {
  const { relay, client } = await setUp(t);
  relay.next("createTable", loseReply);
  await assert.rejects(client.admin.createTable(uniqueName(), ["f"]), OutcomeUnknownError);
  assert.equal(relay.seen("createTable").length, 1);
});

for (const transport of ["buffered", "framed"]) {
  test(`with HBase's ${transport} gateway, only reads are repeated and no bound is ignored`, async (t) => {
    const { direct, relay, client, table } = await setUp(t, {}, { transport, isHBase: true });
    await fill(table, ["a", "b"]);
    assert.deepEqual(await keysOf(table.scan()), ["a", "b"]);
    relay.next("get", loseReply);
    assert.deepEqual(shown(await table.get("a")), ["f:q=v"]);

    relay.next("increment", loseReply, (call) => call.pass().then(() => call.fail("callTimeout=60000", true)));
    await assert.rejects(add(table), unknownAfter("CONNECTION_LOST"));
    await assert.rejects(add(table), unknownAfter("SERVER_FAILURE"));
    await assert.rejects(table.increment("a", "f:q", 1), { code: "REFUSED" });
    await assert.rejects(table.incrementWithin("r", "f:n", -5, { min: 0 }), { code: "UNSUPPORTED" });
    assert.deepEqual(await direct.getValue("r", "f:n"), encodeInt64(2));
    assert.deepEqual(tokensOf(relay.calls), []);
    await client.close();
  });
}

test("a transport that was named is the only one tried", async (t) => {
  const relay = await Relay.start(t, { transport: "framed", isHBase: true });
  await connect(t, { ...relay.address, transport: "framed" }).ready;
  assert.equal(relay.connections, 1);
});
