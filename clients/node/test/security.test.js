"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { inspect } = require("node:util");

const { Security } = require("../dist/net/security");

const LOGIN = { user: "app", password: "hunter2" };
const at = (host) => ({ host, port: 9090 });

test("a password goes in the clear only to loopback, or when that is asked for", () => {
  for (const host of ["127.0.0.1", "127.9.9.9", "::1", "LocalHost"]) {
    assert.deepEqual(new Security(LOGIN).loginFor(at(host)), LOGIN);
  }
  for (const host of ["192.0.2.1", "2001:db8::1", "127.0.0.1.example.com", "localhost.example.com"]) {
    assert.throws(() => new Security(LOGIN).loginFor(at(host)), { code: "UNTRUSTED" });
    assert.deepEqual(new Security({ ...LOGIN, tls: true }).loginFor(at(host)), LOGIN);
    assert.deepEqual(new Security({ ...LOGIN, sendClearPassword: true }).loginFor(at(host)), LOGIN);
  }
});

test("mistaken options are refused, and the password is never shown", () => {
  const mistakes = [
    { user: "app" },
    { password: "hunter2" },
    { tls: { ca: "ca.pem" } },
    { tls: { rejectUnauthorized: false } },
    { sendClearPassword: "false" },
  ];
  for (const options of mistakes) assert.throws(() => new Security(options), TypeError);
  assert.doesNotMatch(inspect(new Security(LOGIN), { depth: Infinity }), /hunter2/);
});
