// The suites talk to the server that CELLAR_THRIFT names, and keep to tables of their own.
"use strict";

const { execFile } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const { promisify } = require("node:util");

const { Client, Put } = require("..");

const [host, port] = (process.env.CELLAR_THRIFT ?? "").split(":");
if (!port) throw new Error("set CELLAR_THRIFT to the host:port of a server whose data does not matter");
const SERVER = { host, port: Number(port) };

const uniqueName = () => `node_${randomUUID().slice(0, 13)}`;

/** A client that is closed when the test ends. */
function connect(t, options = SERVER) {
  const client = new Client(options);
  t.after(() => client.close());
  return client;
}

async function newTable(t, families = ["f", "g"], options = {}) {
  const [client, name] = [connect(t), uniqueName()];
  await client.admin.createTable(name, families, options);
  // Set if the server is a gateway to HBase, whose tables take no tokens until then.
  const { CELLAR_BINARY: binary, CELLAR_ADMIN: admin } = process.env;
  if (admin) await promisify(execFile)(binary, ["tokens", "enable", name, "--admin", admin]);
  return client.table(name);
}

/** Cells as "family:qualifier=value". */
const shown = (cells) => cells.map(({ column }) => `${column.family}:${column.qualifier}=${column.value}`);

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const fill = (table, rows) => table.batch(rows.map((row) => new Put(row).add("f", "q", "v")));

async function keysOf(scan, encoding = "utf8") {
  const keys = [];
  for await (const { row } of scan) keys.push(row.toString(encoding));
  return keys;
}

module.exports = { SERVER, connect, fill, keysOf, newTable, shown, times, uniqueName };
