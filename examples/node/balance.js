// Charges an account from many places at once, and never below zero.
//   node examples/node/balance.js [HOST PORT]
"use strict";

const { Client, Put } = require("cellar-client");

async function main(host = "127.0.0.1", port = "9090") {
  const client = new Client({ host, port: Number(port) });
  if (!(await client.admin.tableExists("balances"))) await client.admin.createTable("balances", ["info"]);
  const balances = client.table("balances");
  await balances.put(new Put("ann").add("info", "balance", "100"));

  // The server tests the bound, and a charge whose reply is lost is retried without being made twice.
  const charge = () => balances.incrementWithin("ann", "info:balance", -30, { min: 0, text: true });
  const charges = await Promise.all([charge(), charge(), charge(), charge(), charge()]);
  console.log(`${charges.filter(({ applied }) => applied).length} of ${charges.length} charges went through`);

  // Any other change is a function of the old value. It is called again if another writer gets in first.
  const doubled = await balances.update("ann", "info:balance", (old) => String(2n * BigInt(old.toString())));
  console.log(`doubled, the balance is ${doubled}`);
  await client.close();
}

main(...process.argv.slice(2));
