"use strict";

const assert = require("node:assert/strict");
const { once } = require("node:events");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");

const { Put } = require("..");
const { Relay, loseReply } = require("./relay");
const { SERVER, connect, keysOf, newTable, times } = require("./support");

const plusOne = (value) => String(Number(value ?? 0) + 1);

test("updates from several clients lose nothing, though replies are lost", async (t) => {
  const [table, relay] = [await newTable(t), await Relay.start(t)];
  relay.next("checkAndPut", loseReply, undefined, loseReply);
  const tables = [table, connect(t).table(table.name), relay.client().table(table.name)];
  const results = await Promise.all(times(90, (index) => tables[index % 3].update("r", "f:n", plusOne)));
  assert.deepEqual(
    results.map(Number).sort((a, b) => a - b),
    times(90, (index) => index + 1),
  );
});

test("one client's updates of a cell do not race each other", async (t) => {
  const table = await newTable(t);
  const change = t.mock.fn(plusOne);
  await Promise.all(times(20, () => table.update("r", "f:n", change)));
  assert.equal(change.mock.callCount(), 20);
});

test("an update can change its Buffer, delete, or throw, but not forget to return", async (t) => {
  const table = await newTable(t);
  await table.update("r", "f:q", async () => "a");
  await table.update("r", "f:q", (value) => value.fill("b"));
  await assert.rejects(
    table.update("r", "f:q", () => assert.fail("no funds")),
    /no funds/,
  );
  await assert.rejects(
    table.update("r", "f:q", () => {}),
    /what change returns/,
  );
  assert.equal(String(await table.getValue("r", "f:q")), "b");
  assert.equal(await table.update("r", "f:q", () => null), null);
  assert.equal(await table.exists("r"), false);
});

test("an update that always loses gives up", async (t) => {
  const rival = await newTable(t);
  const table = connect(t, { ...SERVER, rpcTimeout: 300 }).table(rival.name);
  const overtaken = () => rival.increment("r", "f:n", 1).then(() => "mine");
  await assert.rejects(table.update("r", "f:n", overtaken), { code: "CONFLICT" });
});

test("a spread counter adds up, whatever number of rows each client uses", async (t) => {
  const table = await newTable(t);
  const [wide, narrow] = [8, 2].map((rows) => table.spreadCounter("hits", "f:n", { rows }));
  assert.equal(await wide.value(), 0n);
  await Promise.all([...times(400, () => wide.add(2)), narrow.add(-1)]);
  assert.equal((await keysOf(table.scan())).length, 8);
  await table.spreadCounter("hits2", "f:n").add(1000);
  assert.equal(await narrow.value(), 799n);
});

test("a lock has one holder at a time, and its fencing number rises", async (t) => {
  const { name } = await newTable(t);
  const fences = [];
  async function worker() {
    const lock = connect(t).table(name).lock("r", "f:lock");
    for (let turn = 0; turn < 5; turn++) {
      await lock.hold(async (fence) => {
        fences.push(fence);
        await sleep(2);
        fences.push(fence);
      });
    }
  }
  await Promise.all(times(4, worker));
  assert.deepEqual(
    fences,
    times(40, (index) => BigInt(1 + (index >> 1))),
  );
});

test("a lease runs out by the server's clock, and its holder cannot disturb the next", async (t) => {
  const table = await newTable(t, { f: { maxVersions: 3 } });
  await (await table.lock("r", "f:lock").acquire()).release();
  const first = await table.lock("r", "f:lock", { leaseMs: 200 }).acquire();
  const lock = table.lock("r", "f:lock");
  const second = await lock.acquire();
  assert.deepEqual([first.remainingMs, first.fence, second.fence], [0, 2n, 3n]);
  await assert.rejects(first.renew(), { code: "LOCK_LOST" });
  assert.equal(await first.release(), false);

  t.mock.method(Date, "now", () => 2 ** 50);
  assert.equal(await lock.tryAcquire(), null);
  await assert.rejects(lock.acquire({ waitMs: 20 }), { code: "LOCK_BUSY" });
  assert.deepEqual([await second.release(), await second.release(), second.remainingMs], [true, false, 0]);
});

test("hold outlasts its lease by renewing, and releases when the work throws", async (t) => {
  const lock = (await newTable(t)).lock("r", "f:lock", { leaseMs: 1000 });
  const holding = lock.hold(async () => {
    await sleep(1300);
    throw new Error(`meanwhile another got ${await lock.tryAcquire()}`);
  });
  await assert.rejects(holding, /another got null/);
  assert.equal((await lock.tryAcquire()).fence, 2n);
});

test("hold aborts its work when renewals go unanswered", async (t) => {
  const [{ name }, relay] = [await newTable(t), await Relay.start(t)];
  const lock = relay.client().table(name).lock("r", "f:lock", { leaseMs: 500 });
  let aborted;
  const holding = lock.hold((_, signal) => {
    aborted = once(signal, "abort");
    relay.next("checkAndMutate", (call) => aborted.then(call.pass));
    return aborted;
  });
  await assert.rejects(holding, { code: "LOCK_LOST" });
  assert.ok(aborted);
});

test("a lock refuses a place where its fencing number would not last", async (t) => {
  const table = await newTable(t, { f: {}, brief: { ttlSeconds: 60 } });
  await assert.rejects(table.lock("r", "brief:lock").acquire(), /has a TTL/);
  await table.put(new Put("r").add("f", "name", "ann"));
  await assert.rejects(table.lock("r", "f:name").acquire(), /something other than a lock/);
});
