// usage: node riak.js HOST PORT BUCKET SCENARIO
// Runs one scenario with the npm package `basho-riak-client`, and prints what it observed as JSON.
"use strict";

const { promisify } = require("node:util");
const Riak = require("basho-riak-client");

const { CRDT, KV } = Riak.Commands;
const [host, port, bucket, scenario] = process.argv.slice(2);

const call = (method, options) => promisify(client[method]).call(client, { bucket, ...options });
const execute = promisify((Command, options, callback) => client.execute(new Command({ bucket, ...options }, callback)));
const errorOf = (promise) => promise.then(() => null).catch(String);
const textsOf = (reply) => reply.values.map((object) => object.value.toString()).sort();

const scenarios = {
  async objects() {
    const value = new KV.RiakObject().setContentType("application/json").setValue({ name: "Zoë" });
    value.setUserMeta([{ key: "color", value: "blue" }]);
    await call("storeValue", { key: "k", value });
    const [object] = (await call("fetchValue", { key: "k", convertToJs: true })).values;
    const seen = {
      value: object.value,
      meta: object.userMeta,
      "second create": await errorOf(call("storeValue", { key: "k", value: "again", ifNoneMatch: true })),
    };
    const { generatedKey } = await call("storeValue", { value: "anonymous" });
    seen.generated = textsOf(await call("fetchValue", { key: generatedKey }));
    await call("deleteValue", { key: "k" });
    seen.deleted = (await call("fetchValue", { key: "k" })).isNotFound;
    return seen;
  },

  async siblings() {
    await call("storeBucketProps", { allowMult: true });
    for (const value of ["left", "right"]) await call("storeValue", { key: "k", value });
    const both = await call("fetchValue", { key: "k" });
    const merged = await call("storeValue", { key: "k", value: "merged", vclock: both.vclock, returnBody: true });
    await call("resetBucketProps");
    return { both: textsOf(both), merged: textsOf(merged), reset: (await call("fetchBucketProps")).allowMult };
  },

  async queries() {
    for (const [key, age] of Object.entries({ ann: 30, bob: 4, cat: 100, dan: 30 })) {
      await call("storeValue", { key, value: new KV.RiakObject().setValue(key).addToIndex("age_int", age) });
    }
    const query = async (options) => {
      const reply = await call("secondaryIndexQuery", { indexName: "age_int", stream: false, ...options });
      return { ...reply, found: reply.values.map((each) => [each.indexKey, each.objectKey]) };
    };
    const range = { rangeStart: 0, rangeEnd: 200, returnKeyAndIndex: true, maxResults: 3 };
    const first = await query(range);
    const whole = { stream: false };
    return {
      exact: (await query({ indexKey: 30 })).values.map((each) => each.objectKey),
      pages: [first.found, (await query({ ...range, continuation: first.continuation })).found],
      keys: (await call("listKeys", whole)).keys.sort(),
      listed: (await promisify(client.listBuckets).call(client, whole)).buckets.includes(bucket),
    };
  },

  async dataTypes() {
    const [counter, set, map, hll] = ["counters", "sets", "maps", "hlls"].map((bucketType) => ({
      bucketType,
      key: "k",
    }));
    await call("updateCounter", { ...counter, increment: 5 });
    const { context } = await call("updateSet", { ...set, additions: ["a", "b"] });
    await call("updateSet", { ...set, additions: ["a"] });
    const op = new CRDT.UpdateMap.MapOperation().incrementCounter("n", 2).setFlag("on", true);
    op.map("inner").addToSet("tags", "x").setRegister("name", Buffer.from("Zoë"));
    await call("updateMap", { ...map, op });
    const { counters, flags, maps } = (await call("fetchMap", map)).map;
    return {
      counter: (await call("updateCounter", { ...counter, increment: -7 })).counterValue,
      set: (await call("updateSet", { ...set, context, removals: ["a", "b"] })).values,
      map: [counters, flags, maps.inner.sets, maps.inner.registers.name.toString()],
      hll: (await execute(CRDT.UpdateHll, { ...hll, additions: ["a", "b", "a"] })).cardinality,
      missing: (await call("fetchSet", { ...set, key: "other" })).isNotFound,
    };
  },
};

const client = new Riak.Client([`${host}:${port}`], async (error) => {
  if (error) throw error;
  console.log(JSON.stringify(await scenarios[scenario]()));
  client.stop(() => {});
});
