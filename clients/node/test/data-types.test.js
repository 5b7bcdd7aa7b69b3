"use strict";

const assert = require("node:assert/strict");
const { once } = require("node:events");
const net = require("node:net");
const { test } = require("node:test");

const { OutcomeUnknownError } = require("..");
const { Relay } = require("./relay");
const { SERVER, connect, times, uniqueName } = require("./support");

const EMPTY_MAP = { counters: {}, sets: {}, registers: {}, flags: {}, maps: {} };
// A map's groups have no prototype, and their copies have the usual one.
const assertSame = (actual, expected) => assert.deepEqual(structuredClone(actual), expected);
const newBucket = (t) => connect(t).bucket(uniqueName());

/** A bucket reached by a proxy that loses the replies to the next `proxy.losses` updates. */
async function lossyBucket(t, options) {
  const proxy = net.createServer((client) => {
    const server = net.connect(Number(process.env.CELLAR_RIAK_PORT), SERVER.host);
    let isLost = false;
    client.on("data", (data) => (isLost ||= data.toString().startsWith("POST") && proxy.losses-- > 0)).pipe(server);
    server.on("data", (data) => (isLost ? client.destroy() : client.write(data)));
    client.on("error", () => {}).on("close", () => server.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  const client = connect(t, { ...SERVER, ...options, riakHttp: `127.0.0.1:${proxy.address().port}` });
  return { proxy, bucket: client.bucket(uniqueName()) };
}

test("absent keys read as empty", async (t) => {
  const bucket = newBucket(t);
  const values = await Promise.all(
    ["counter", "set", "map", "register", "flag"].map((type) => bucket[type]("k").get()),
  );
  assertSame(values, [0n, [], EMPTY_MAP, null, false]);
  assert.deepEqual([await bucket.set("k").has("a"), await bucket.set("k").size()], [false, 0]);
});

test("a counter is exact past 2^53", async (t) => {
  const counter = newBucket(t).counter("k");
  assert.equal(await counter.increment(2n ** 62n + 1n), 2n ** 62n + 1n);
  assert.equal(await counter.increment(-2), 2n ** 62n - 1n);
  await assert.rejects(counter.increment(2n ** 63n - 1n), { code: "REFUSED" });
  assert.equal(await counter.get(), 2n ** 62n - 1n);
});

test("any key and any text arrive intact", async (t) => {
  const bucket = newBucket(t);
  const texts = ["..", "a/b?c#d", "a+b", "a b", "%41", "A", '12 "34" \\', "\r\n", "✓"];
  for (const text of texts) await bucket.register(text).apply(text);
  assert.deepEqual(await Promise.all(texts.map((text) => bucket.register(text).get())), texts);
  await bucket.set("k").add(...texts);
  for (const text of texts) assert.equal(await bucket.set("k").has(text), true, text);
});

test("a register with millions of escapes can be read", async (t) => {
  const [register, text] = [newBucket(t).register("k"), "\n".repeat(5_000_000)];
  await register.apply(text);
  assert.ok((await register.get()) === text);
});

test("a map's field may have the name of an object's property", async (t) => {
  const map = newBucket(t).map("k");
  for (const name of ["constructor", "__proto__"]) {
    const mark = () => map.update(({ registers }) => ({ registers: { [name]: `${registers[name] ?? ""}!` } }));
    await mark();
    assert.equal((await mark()).registers[name], "!!");
  }
});

test("a set is read whole, by member or by page", async (t) => {
  const set = newBucket(t).set("k");
  await set.add(..."edcba");
  await set.remove("b", "absent");
  assert.deepEqual([await set.get(), await set.size(), await set.has("b")], [[..."acde"], 4, false]);
  for (const pageSize of [1, 2, 3, 9]) {
    const members = [];
    for await (const member of set.members({ pageSize })) members.push(member);
    assert.deepEqual(members, [..."acde"]);
  }
  await set.apply({ add: ["a"], remove: ["a", "c"] });
  assert.deepEqual(await set.get(), [..."ade"]);
});

test("an update removes only what it read", async (t) => {
  const set = newBucket(t).set("k");
  await set.add("a", "b");
  assert.deepEqual(await set.update((members) => set.add("b").then(() => ({ remove: members }))), ["b"]);
});

test("racing updates of a register, a flag or a map's register lose nothing", async (t) => {
  const bucket = newBucket(t);
  const next = (text) => String(Number(text ?? 0) + 1);
  const race = (update) => Promise.all(times(9, update));
  await race(() => bucket.register("k").update(next));
  await race(() => bucket.flag("k").update((isSet) => !isSet));
  await race(() =>
    bucket.map("k").update(({ registers }) => ({ registers: { r: next(registers.r) }, counters: { n: 1 } })),
  );
  assert.deepEqual([await bucket.register("k").get(), await bucket.flag("k").get()], ["9", true]);
  assertSame(await bucket.map("k").get(), { ...EMPTY_MAP, registers: { r: "9" }, counters: { n: 9n } });
});

test("a map nests, and keeps fields of one name apart", async (t) => {
  const map = newBucket(t).map("k");
  const fields = { counters: { x: 2n ** 60n + 1n }, registers: { x: "7", x_set: "" }, flags: { x: true } };
  await map.apply({ ...fields, sets: { x: { add: ["a"] } }, maps: { x: fields } });
  const inner = { ...EMPTY_MAP, ...fields };
  assertSame(await map.get(), { ...fields, sets: { x: ["a"] }, maps: { x: inner } });
  const after = await map.update(() => ({ remove: { sets: ["x"] }, maps: { x: { remove: { flags: ["x"] } } } }));
  assertSame(after, { ...inner, maps: { x: { ...inner, flags: {} } } });
});

test("an update whose reply is lost applies once", async (t) => {
  const { proxy, bucket } = await lossyBucket(t, { maxRetries: 2 });
  proxy.losses = 2;
  assert.equal(await bucket.counter("k").increment(5), 5n);
  proxy.losses = 2;
  assert.equal(await bucket.register("k").update((text) => `${text ?? ""}x`), "x");
  proxy.losses = 3;
  await assert.rejects(bucket.counter("k").increment(1), OutcomeUnknownError);
  assert.equal(await bucket.counter("k").get(), 6n);
});

test("bad changes, and a server without the data types, are refused", async (t) => {
  const bucket = newBucket(t);
  await assert.rejects(bucket.set("k").add(["a"]), /each of add must be a string/);
  await assert.rejects(bucket.map("k").apply({ counter: { n: 1 } }), /cannot have 'counter'/);
  await assert.rejects(
    bucket.register("k").update(() => {}),
    /must be a string, not undefined/,
  );
  await assert.rejects(bucket.flag("k").apply("false"), /true or false/);
  assert.throws(() => bucket.counter(""), /must not be empty/);
  const hbase = (await Relay.start(t, { isHBase: true })).client();
  await assert.rejects(hbase.bucket("b").counter("k").increment(1), { code: "UNSUPPORTED" });
});
