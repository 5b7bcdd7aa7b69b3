"""Cellar's answers to the scenarios that it need not pass as recorded.

docs/compatibility.md lists each difference. A patch maps step numbers, counted from 1, to the fields of the step that
it replaces.
"""

from riak_replay import OPAQUE, Json

EXEMPT_TAGS = {"crash", "quirk", "tombstone", "bignum", "hll-exact", "internal", "absent-remove"}


def refused(status: int) -> Json:
    return {"response": {"status": status}}


def answered(body_format: str, body: Json, match: str = "exact") -> Json:
    return {"response": {"status": 200, "headers": {}, "format": body_format, "body": body, "match": match}}


def value(kind: str, held: Json) -> Json:
    context = {"context": OPAQUE} if kind in ("set", "map") else {}
    return answered("json", {"type": kind, "value": held} | context)


UPDATED = {"response": {"status": 204, "headers": {}, "format": "text", "body": ""}}
RESOURCES = ["bucket_type", "buckets", "counter", "crdt", "index", "keylist", "object", "ping", "props", "stats"]
BLIND_PUT = {
    "method": "PUT",
    "path": "/types/siblings/buckets/${bucket}/keys/k",
    "headers": {"Content-Type": "text/plain"},
    "body": "two",
}

AS_RECORDED = ["props-string-booleans"]

DIFFERENT: dict[str, dict[int, Json]] = {
    "root-json": {1: answered("json-names", [f"riak_kv_wm_{name}" for name in RESOURCES])},
    "stats-all-names": {1: answered("json-names", ["node_gets_total", "pbc_active"], "subset")},
    "keys-list-just-deleted": dict.fromkeys([4, 5], answered("json", {"keys": ["b"]})),
    "buckets-list-no-param": {2: refused(400)},
    "props-custom": {1: refused(400)},
    "index-bad-continuation": {2: refused(400)},
    "object-no-content-type": dict.fromkeys([1, 2], refused(400)),
    "object-gzip-reply": {2: answered("text", "squeeze me")},
    "object-range": {2: answered("text", "0123456789")},
    "object-garbled-vclock": dict.fromkeys([2, 3], refused(400)),
    "siblings-write-after-delete": {4: answered("text", "two")},
    "siblings-write-after-delete-vclock": {3: {"save": {}}, 4: {"request": BLIND_PUT}},
    "siblings-limit": {101: refused(409)},
    "set-remove-absent-no-context": {2: UPDATED},
    "set-remove-missing-key": {1: UPDATED},
    "set-failed-update-atomic": {2: UPDATED, 3: value("set", ["a", "b"])},
    "set-remove-all-duplicate": {2: UPDATED, 3: value("set", ["b"])},
    "set-order-no-context": {4: UPDATED, 5: value("set", ["b", "n"])},
    "set-delete-reuse": {4: UPDATED},
    "map-set-remove-no-context": {3: UPDATED, 4: value("map", {"n_counter": 1, "s_set": ["b"]})},
    "map-remove-absent-no-context": {2: UPDATED, 3: value("map", {"a_counter": 2})},
    "map-nested-remove": {4: UPDATED},
    "map-nested-remove-in-absent": {2: UPDATED},
    "map-missing": {2: UPDATED},
    "set-delete-old-context": {5: value("set", ["a"])},
    "counter-negative-decrement": {2: UPDATED, 3: value("counter", 14)},
    "counter-past-int64": {2: refused(409), 3: refused(400), 5: refused(409)},
    "counter-huge": {1: refused(400), 2: refused(404), 3: refused(400)},
    "map-counter-huge": {2: refused(400)},
    "legacy-counter-huge": {2: refused(400), 4: answered("text", "1")},
    "counter-with-context": {2: refused(400)},
    "gset-with-context": {2: refused(400)},
    "hll-with-context": {2: refused(400)},
    "set-context-garbled": {2: refused(400)},
    "set-context-empty": {2: refused(400)},
    "map-context-garbled": {2: refused(400)},
    "map-embedded-gset-hll": dict.fromkeys([1, 3], refused(400)),
    "hll-update-wrapper": {1: value("hll", 2)},
    "hll-estimate": {1: value("hll", 100), 2: value("hll", 998), 3: value("hll", 3027)},
    "dt-lenient-json": dict.fromkeys([1, 2, 3], refused(400)),
    "dt-no-content-type": {1: refused(406)},
    "dt-timeout-zero": {2: value("counter", 1)},
    "dt-plain-put-on-datatype": {2: refused(409), 5: refused(409), 6: refused(404)},
    "dt-plain-head-on-datatype": {2: refused(409)},
}


def is_exempt(scenario: Json) -> bool:
    return bool(EXEMPT_TAGS & set(scenario.get("tags", [])))


def patched(scenario: Json, patches: dict[str, dict[int, Json]]) -> Json:
    """Cellar keeps no tombstones to wait for, so it also drops the pauses."""
    patch = patches.get(scenario["name"], {})
    steps = [step | {"wait_ms": 0} | patch.get(n, {}) for n, step in enumerate(scenario["steps"], 1)]
    return scenario | {"steps": steps}
