// A program written for `hbase-client`. It deducts 10 for each line of input, and prints whether it did.
"use strict";

const { createInterface } = require("node:readline");

const HBase = require("hbase-client");

async function main(zookeeperHost, zookeeperRoot) {
  const client = new HBase.Client({
    zookeeperHosts: [zookeeperHost],
    zookeeperRoot,
    rpcTimeout: 30000,
    maxRetries: 3,
    poolSize: 10,
  });
  client.on("error", console.error);
  await client.ready;
  const table = client.table("user_balance");
  for await (const row of createInterface(process.stdin)) {
    const cells = await table.get(row, { columns: ["info:balance"] });
    const balance = cells[0].column.value.toString();
    const put = new HBase.Put(row);
    put.add("info", "balance", String(balance - 10));
    console.log(balance, await table.checkAndPut(row, "info:balance", balance, put));
  }
}

main(...process.argv.slice(2));
