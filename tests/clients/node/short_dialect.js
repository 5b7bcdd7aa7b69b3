// The short dialect of docs/data-types.md, from a client that parses every body it gets. Takes HOST and PORT.
"use strict";

const assert = require("node:assert/strict");
const { randomUUID } = require("node:crypto");
const http = require("node:http");
const { test } = require("node:test");

const [host, port] = process.argv.slice(2);

function send(method, path, body) {
  return new Promise((resolve, reject) => {
    const headers = { "Content-Type": "application/json" };
    const request = http.request({ host, port, method, path, headers, agent: false }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      try {
        resolve({ status: response.statusCode, text, ...(text ? JSON.parse(text) : {}) });
      } catch (error) {
        reject(new Error(`not JSON: ${text}`, { cause: error }));
      }
    });
    request.on("error", reject);
    request.end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}

function newKey(type) {
  const bucket = `/types/${type}/buckets/${randomUUID()}`;
  const path = `${bucket}/datatypes/k`;
  return {
    path,
    get: () => send("GET", path),
    update: (body) => send("POST", `${path}?returnbody=true`, body),
    delete: () => send("DELETE", `${bucket}/keys/k`),
  };
}

function expectReply(reply, status, value) {
  assert.deepEqual({ status: reply.status, value: reply.value }, { status, value }, reply.text);
}

test("an update without returnbody answers with nothing", async () => {
  const counter = newKey("counters");
  assert.deepEqual(await send("POST", counter.path, { increment: 1 }), { status: 204, text: "" });
  expectReply(await counter.get(), 200, 1);
});

test("a counter goes up and down", async () => {
  const counter = newKey("counters");
  expectReply(await counter.update({ increment: 5 }), 200, 5);
  expectReply(await counter.update({ decrement: 2 }), 200, 3);
});

test("a counter refuses to leave 64 bits", async () => {
  for (const [word, end] of [
    ["increment", "9223372036854775807"],
    ["decrement", "9223372036854775808"],
  ]) {
    const counter = newKey("counters");
    const { text } = await counter.update(`{"${word}":${end}}`);
    assert.match(text, new RegExp(`"value":-?${end}}`));
    const refused = await counter.update({ [word]: 1 });
    assert.equal(refused.status, 409);
    assert.match(refused.error, /overflow/);
    assert.equal((await counter.get()).text, text);
  }
});

test("the last write of a flag or register wins", async () => {
  const flag = newKey("flags");
  expectReply(await flag.update({ enable: true }), 200, true);
  expectReply(await flag.update({ disable: true }), 200, false);
  expectReply(await flag.get(), 200, false);
  const register = newKey("registers");
  expectReply(await register.update({ assign: "z" }), 200, "z");
  expectReply(await register.update({ assign: 'a "✓"\n' }), 200, 'a "✓"\n');
  expectReply(await register.get(), 200, 'a "✓"\n');
});

for (const [type, first, second, value] of [
  ["registers", { assign: "a" }, { assign: "b" }, "a"],
  ["flags", { enable: true }, { disable: true }, true],
]) {
  test(`${type}: a context makes the update conditional`, async () => {
    const key = newKey(type);
    const missing = await key.get();
    assert.equal(missing.status, 404);
    const written = await key.update({ ...first, context: missing.context });
    expectReply(written, 200, value);

    const refused = await key.update({ ...second, context: missing.context });
    expectReply(refused, 409, value);
    assert.equal(refused.context, written.context);
    // The same value again is a change too.
    await key.update(first);
    const again = await key.update({ ...second, context: refused.context });
    expectReply(again, 409, value);

    await key.delete();
    const deleted = await key.update({ ...second, context: again.context });
    expectReply(deleted, 409, null);
    expectReply(await key.update({ ...first, context: deleted.context }), 200, value);
  });
}

for (const [type, assign, valueOf] of [
  ["registers", (text) => ({ assign: text }), (value) => value],
  ["maps", (text) => ({ update: { registers: { r: { assign: text } } } }), (value) => value.r_register],
]) {
  test(`${type}: of two clients that assign with one context exactly one succeeds`, async () => {
    for (let round = 0; round < 20; round++) {
      const key = newKey(type);
      for (const status of [404, 200]) {
        const read = await key.get();
        assert.equal(read.status, status);
        const replies = await Promise.all(["a", "b"].map((text) => key.update({ ...assign(text), context: read.context })));
        assert.deepEqual(replies.map((reply) => reply.status).sort(), [200, 409]);
        const winner = replies[0].status === 200 ? "a" : "b";
        for (const reply of [...replies, await key.get()]) assert.equal(valueOf(reply.value), winner);
      }
    }
  });
}

test("a remove without a context takes any member, and an absent one is fine", async () => {
  const set = newKey("sets");
  expectReply(await set.update({ add_all: ["a", "b"] }), 200, ["a", "b"]);
  expectReply(await set.update({ add_all: ["c"], remove_all: ["a", "absent"] }), 200, ["b", "c"]);
});

test("a remove with a context takes only the adds that it saw", async () => {
  const set = newKey("sets");
  const { context } = await set.update({ add_all: ["a", "b"] });
  await set.update({ add_all: ["b", "c"] });
  expectReply(await set.update({ remove_all: ["a", "b", "c"], context }), 200, ["b", "c"]);
});

test("a grouped update comes back with suffixed names", async () => {
  const map = newKey("maps");
  const groups = {
    counters: { n: { increment: 2 } },
    sets: { s: { add_all: ["x"] } },
    registers: { r: { assign: "x" } },
    flags: { on: { enable: true }, off: { disable: true } },
  };
  const value = { n_counter: 2, s_set: ["x"], r_register: "x", on_flag: true, off_flag: false };
  expectReply(await map.update({ update: { ...groups, maps: { m: { update: groups } } } }), 200, { ...value, m_map: value });
  const reply = await map.update({ update: { maps: { m: { counters: { n: 1 } } } }, remove: { flags: ["on", "off"] } });
  assert.deepEqual(Object.keys(reply.value), ["m_map", "n_counter", "r_register", "s_set"]);
  assert.equal(reply.value.m_map.n_counter, 3);
});

test("a grouped update with a context is all or nothing, and depends only on its registers", async () => {
  const map = newKey("maps");
  const { context } = await map.update({ update: { registers: { r: { assign: "first" } } } });
  await map.update({ update: { counters: { n: { increment: 1 } }, registers: { other: { assign: "o" } } } });
  const update = { counters: { n: { increment: 10 } }, registers: { r: { assign: "second" } } };
  const value = { n_counter: 11, other_register: "o", r_register: "second" };
  expectReply(await map.update({ update, context }), 200, value);
  const refused = await map.update({ update, context });
  expectReply(refused, 409, value);

  await map.update({ remove: ["r_register"] });
  expectReply(await map.update({ update, context: refused.context }), 409, { n_counter: 11, other_register: "o" });
});

test("a suffixed register is last write wins, whatever the context", async () => {
  const map = newKey("maps");
  const { context } = await map.update({ update: { r_register: "first" } });
  await map.update({ update: { r_register: "second" } });
  expectReply(await map.update({ update: { r_register: "third" }, context }), 200, { r_register: "third" });
});

test("every error is JSON", async () => {
  const { path } = newKey("sets");
  for (const [status, method, target, body] of [
    [400, "POST", path, "{"],
    [400, "POST", path, { increment: 1 }],
    [400, "POST", path, { remove: "a", context: "Z2FyYmxlZA==" }],
    [400, "GET", `${path}?r=9`],
    [403, "GET", "/types/siblings/buckets/b/datatypes/k"],
    [404, "GET", path],
    [404, "GET", "/types/unknown/buckets/b/datatypes/k"],
    [404, "GET", "/types/sets/buckets/b/datatypes"],
    [405, "PUT", path, {}],
  ]) {
    const reply = await send(method, target, body);
    assert.deepEqual([reply.status, typeof reply.error], [status, "string"], `${method} ${target}`);
  }
});
