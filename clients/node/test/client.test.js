"use strict";

const assert = require("node:assert/strict");
const { execFile } = require("node:child_process");
const { getEventListeners, once } = require("node:events");
const { test } = require("node:test");
const { promisify } = require("node:util");

const { Delete, Put } = require("..");
const { openSocket } = require("../dist/net/socket");
const { Relay } = require("./relay");
const { SERVER, connect, newTable, times } = require("./support");

/** What a program prints. It has to end by itself: the timeouts are longer than any test may take. */
async function outputOf(address, body) {
  const program = `
    const { Client } = require(${JSON.stringify(require.resolve(".."))});
    const client = new Client(${JSON.stringify({ ...address, rpcTimeout: 3_600_000 })});
    (async () => { ${body} })();`;
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["-e", program], { timeout: 40_000 });
  return stdout + stderr;
}

test("a process lives while calls are waiting, and no longer", async (t) => {
  const { name } = await newTable(t);
  const body = `
    const add = () => client.table("${name}").increment("r", "f:n", 1);
    await Promise.all(Array.from({ length: 500 }, add));
    await new Promise((resolve) => setTimeout(resolve, 20));
    console.log(await add());`;
  assert.equal(await outputOf(SERVER, body), "501n\n");
});

test("with no server, an unused client neither crashes its process nor holds it", async (t) => {
  const relay = await Relay.start(t);
  relay.stop();
  assert.equal(await outputOf(relay.address, ""), "");
  const closing = `client.once("error", () => client.close()); await client.ready.catch((e) => console.log(e.code));`;
  assert.equal(await outputOf(relay.address, closing), "CLOSED\n");
});

test("close waits for the calls under way, and refuses later ones", async (t) => {
  const { name } = await newTable(t);
  const client = connect(t);
  let done = 0;
  times(100, () =>
    client
      .table(name)
      .increment("r", "f:n", 1)
      .then(() => done++),
  );
  await Promise.all([client.close(), client.close()]);
  await new Promise(setImmediate);
  assert.equal(done, 100);
  await assert.rejects(client.table(name).get("r"), { code: "CLOSED" });
});

test("close waits for every step of a call that has several", async (t) => {
  const { name } = await newTable(t);
  async function closedDuring(prepare) {
    const client = connect(t);
    const call = await prepare(client.table(name), client.bucket(name));
    const [result] = await Promise.all([call(), client.close()]);
    await assert.rejects(call(), { code: "CLOSED" });
    return result;
  }
  const put = (value) => new Put("r").add("f", "q", value);
  await closedDuring((table) => () => table.batch([put("a"), new Delete("other"), put("b")]));
  assert.equal(String(await closedDuring((table) => () => table.update("r", "f:q", (old) => `${old}c`))), "bc");
  assert.equal(await closedDuring((_, bucket) => () => bucket.flag("k").update((isSet) => !isSet)), true);
  assert.equal((await closedDuring((table) => () => table.lock("r", "f:a").tryAcquire())).fence, 1n);
  const leaseOf = (table, column) => table.lock("r", column).acquire();
  await closedDuring(async (table) => (await leaseOf(table, "f:b")).renew);
  assert.equal(await closedDuring(async (table) => (await leaseOf(table, "f:c")).release), true);
});

test("the pool grows under load, up to its size", async (t) => {
  const [{ name }, relay] = [await newTable(t), await Relay.start(t)];
  const table = relay.client({ poolSize: 3 }).table(name);
  for (let round = 0; round < 5; round++) await table.get("r");
  assert.equal(relay.connections, 1);
  const crowd = () => Promise.all(times(200, () => table.get("r")));
  while (relay.connections < 3) await crowd();
  for (let round = 0; round < 3; round++) await crowd();
  assert.equal(relay.connections, 3);
});

test("quick calls are not put behind a slow one", async (t) => {
  const [{ name }, relay] = [await newTable(t), await Relay.start(t)];
  const table = relay.client({ poolSize: 2 }).table(name);
  const crowd = () => Promise.all(times(100, () => table.get("r")));
  while (new Set(relay.seen("get").map((call) => call.socket)).size < 2) await crowd();
  relay.next("getMultiple", (call) => crowd().then(call.pass));
  assert.deepEqual(await table.getMany(["r"]), [[]]);
  assert.equal(relay.seen("getMultiple").length, 1);
});

test("a server that is away costs a call none of its retries", async (t) => {
  const [{ name }, relay] = [await newTable(t), await Relay.start(t)];
  relay.next("cellarInfo", ...times(6, () => () => undefined));
  assert.equal(await relay.client({ maxRetries: 0 }).table(name).increment("r", "f:n", 1), 1n);
});

test("a process that was busy past the timeout still reads its reply", async (t) => {
  const { name } = await newTable(t);
  const table = connect(t, { ...SERVER, rpcTimeout: 500, maxRetries: 0 }).table(name);
  await table.get("r");
  const getting = table.get("r");
  await new Promise(setImmediate);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
  assert.deepEqual(await getting, []);
});

test("a closed socket leaves nothing on its client's signal", async () => {
  const { signal } = new AbortController();
  await once(openSocket(SERVER, signal).destroy(), "close");
  await new Promise(setImmediate);
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});
