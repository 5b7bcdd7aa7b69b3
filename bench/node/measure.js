// Runs one workload from this process, and prints a line of JSON as cellar-bench does.
//   node measure.js WORKLOAD CLIENT HOST:PORT SERVER_PID CALLERS SECONDS
"use strict";

const assert = require("node:assert/strict");
const { randomBytes } = require("node:crypto");
const { readFileSync } = require("node:fs");

const { Client, Put, decodeInt64, encodeInt64 } = require("../../clients/node");

const TABLE = "cellar_bench_node";
const [ROWS, CELLS, VALUE_BYTES] = [10_000, 10, 100];
const OPENING_BALANCE = 10n ** 12n;
const WARM_UP_SECONDS = 0.7;
const TICK_US = 10_000;

const [workload, clientName, address, serverPid, callersText, seconds] = process.argv.slice(2);
const [host, port] = [address.split(":")[0], Number(address.split(":")[1])];
const callers = Number(callersText);
const client = new Client({ host, port });
const table = client.table(TABLE);

const keyOf = (index) => `row${String(index).padStart(8, "0")}`;
const anyKey = () => keyOf(Math.floor(Math.random() * ROWS));

async function fillTable() {
  if (await client.admin.tableExists(TABLE)) return;
  await client.admin.createTable(TABLE, ["f"]);
  const puts = Array.from({ length: ROWS }, (_, index) => new Put(keyOf(index)));
  for (const put of puts) for (let cell = 0; cell < CELLS; cell++) put.add("f", `c${cell}`, randomBytes(VALUE_BYTES));
  await table.batch(puts);
}

// Each gives `call`, and perhaps `finish`, which gets the number of calls made.
const WORKLOADS = {
  async "deduct Cellar"() {
    await table.put(new Put("account").add("f", "balance", encodeInt64(OPENING_BALANCE)));
    return {
      call: async () => assert.ok((await table.incrementWithin("account", "f:balance", -1, { min: 0 })).applied),
      finish: async (calls) => {
        assert.equal(decodeInt64(await table.getValue("account", "f:balance")), OPENING_BALANCE - BigInt(calls));
      },
    };
  },
  "get Cellar": () => ({ call: async () => assert.equal((await table.get(anyKey())).length, CELLS) }),
  "get node-thrift2-hbase"() {
    // It does not pipeline, so it gets a connection for each caller.
    const options = { hosts: [host], port, transport: "framed", minConnections: callers, maxConnections: callers };
    const rival = require("node-thrift2-hbase")(options);
    return {
      call: async () => assert.equal((await rival.getAsync(TABLE, new rival.Get(anyKey()))).columnValues.length, CELLS),
    };
  },
};

/** The milliseconds that each call took. */
async function drive(call, duration) {
  const latencies = [];
  const end = performance.now() + 1000 * duration;
  async function caller() {
    for (let start = performance.now(); start < end;) {
      await call();
      const now = performance.now();
      latencies.push(now - start);
      start = now;
    }
  }
  await Promise.all(Array.from({ length: callers }, caller));
  return latencies;
}

function usage() {
  const fields = readFileSync(`/proc/${serverPid}/stat`, "utf8").split(") ").at(-1).split(" ");
  const { user, system } = process.cpuUsage();
  return {
    ms: performance.now(),
    clientUs: user + system,
    serverUs: TICK_US * (Number(fields[11]) + Number(fields[12])),
  };
}

async function main() {
  await fillTable();
  const { call, finish } = await WORKLOADS[`${workload} ${clientName}`]();
  const warmUp = await drive(call, WARM_UP_SECONDS);
  const before = usage();
  const latencies = await drive(call, Number(seconds));
  const after = usage();
  const calls = latencies.length;
  await finish?.(warmUp.length + calls);
  const sorted = Float64Array.from(latencies).sort();
  const result = {
    calls,
    per_second: (1000 * calls) / (after.ms - before.ms),
    p50_ms: sorted[Math.floor(0.5 * calls)],
    p99_ms: sorted[Math.floor(0.99 * calls)],
    client_cpu_us_per_call: (after.clientUs - before.clientUs) / calls,
    server_cpu_us_per_call: (after.serverUs - before.serverUs) / calls,
  };
  // The rival's pool would keep the process alive.
  process.stdout.write(`${JSON.stringify(result)}\n`, () => process.exit());
}

main();
