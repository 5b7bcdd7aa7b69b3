// usage: node login.js SETTINGS
// Reads and writes with Cellar's client or with Riak's, and prints what came of each call as JSON.
"use strict";

const { promisify } = require("node:util");

const { client, options, table, type } = JSON.parse(process.argv[2]);
const outcomeOf = (promise) => promise.then(String, (error) => error.code ?? String(error));

const scenarios = {
  async cellar() {
    const { Client, Put } = require("../../../clients/node");
    const cellar = new Client(options);
    const large = "x".repeat(1 << 20);
    const valueOf = async (row) => (await cellar.table(table).get(row))[0].column.value;
    const write = async () => {
      await cellar.table(table).put(new Put("node").add("f", "q", large));
      return (await valueOf("node")).toString() === large;
    };
    const counter = cellar.bucket(type).counter("k");
    const outcomes = await Promise.all([valueOf("r"), write(), counter.increment(1).then(() => true)].map(outcomeOf));
    await cellar.close();
    return outcomes;
  },

  async riak() {
    const Riak = require("basho-riak-client");
    const node = new Riak.Node({ remoteAddress: options.host, remotePort: options.port, auth: options.auth });
    const riak = await promisify((done) => new Riak.Client(new Riak.Cluster({ nodes: [node] }), done))();
    const key = { bucketType: type, bucket: "b", key: "k" };
    const read = promisify(riak.fetchValue).call(riak, key);
    const write = promisify(riak.storeValue).call(riak, { ...key, key: "node", value: "v" });
    const outcomes = await Promise.all([read.then(({ values }) => values[0].value), write.then(() => true)].map(outcomeOf));
    riak.stop(() => {});
    return outcomes;
  },
};

scenarios[client]().then((outcomes) => console.log(JSON.stringify(outcomes)));
