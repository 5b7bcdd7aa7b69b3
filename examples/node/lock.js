// Three workers take turns at a report, and a write from a turn that is over is refused.
//   node examples/node/lock.js [HOST PORT]
"use strict";

const { Client, Put, encodeInt64 } = require("cellar-client");

async function main(host = "127.0.0.1", port = "9090") {
  const client = new Client({ host, port: Number(port) });
  if (!(await client.admin.tableExists("jobs"))) await client.admin.createTable("jobs", ["f"]);
  const jobs = client.table("jobs");
  await jobs.checkAndPut("report", "f:fence", null, new Put("report").add("f", "fence", encodeInt64(0)));

  // A holder can stall past its lease without knowing. So the report takes no fencing number below one it has seen.
  function write(fence, text) {
    const put = new Put("report").add("f", "text", text).add("f", "fence", encodeInt64(fence));
    return jobs.checkAndMutate("report", "f:fence", "<=", encodeInt64(fence), [put]);
  }

  const lock = jobs.lock("report", "f:lock", { leaseMs: 10_000 });
  const fences = [];
  const work = (name) =>
    lock.hold(async (fence) => {
      fences.push(fence);
      console.log(`turn ${fence} wrote: ${await write(fence, `by ${name}`)}`);
    });
  await Promise.all(["a", "b", "c"].map(work));

  console.log(`turn ${fences[0]} wrote again: ${await write(fences[0], "too late")}`);
  await client.close();
}

main(...process.argv.slice(2));
