// Makes COUNT writes of one kind from many workers, says how many are done as it goes, and ends with their answers.
"use strict";

const { Client } = require("../../../clients/node");

const WORKERS = 50;
const [port, tableName, kind, count] = process.argv.slice(2);
const client = new Client({ host: "127.0.0.1", port: Number(port), maxRetries: Infinity });
const table = client.table(tableName);

const WRITES = {
  increment: () => table.increment("row", "f:n", 1),
  bounded: async () => {
    const { applied, value } = await table.incrementWithin("row", "f:n", -1, { min: 0, text: true });
    return applied ? value : NaN;
  },
  update: (worker) => table.update(`row${worker}`, "f:n", (balance) => String(balance - 1)),
};

const answers = [];
async function work(_, worker) {
  for (let left = count / WORKERS; left > 0; left--) {
    answers.push(Number(await WRITES[kind](worker)));
    if (answers.length % 100 === 0) console.log(answers.length);
  }
}

Promise.all(Array.from({ length: WORKERS }, work)).then(() => console.log(JSON.stringify(answers)));
