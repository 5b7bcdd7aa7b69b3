"""Cellar's answers to the object and bucket scenarios that it need not pass as recorded.

docs/compatibility.md lists each difference. A patch maps step numbers, counted from 1, to the fields of the step that
it replaces.
"""

from typing import Any

Json = Any

EXEMPT_TAGS = {"crash", "quirk", "tombstone", "bignum", "hll-exact", "internal"}


def refused(status: int) -> Json:
    return {"response": {"status": status}}


def answered(body_format: str, body: Json, match: str = "exact") -> Json:
    return {"response": {"status": 200, "headers": {}, "format": body_format, "body": body, "match": match}}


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
}


def is_exempt(scenario: Json) -> bool:
    return bool(EXEMPT_TAGS & set(scenario.get("tags", [])))


def patched(scenario: Json, patches: dict[str, dict[int, Json]]) -> Json:
    """Cellar keeps no tombstones to wait for, so it also drops the pauses."""
    patch = patches.get(scenario["name"], {})
    steps = [step | {"wait_ms": 0} | patch.get(n, {}) for n, step in enumerate(scenario["steps"], 1)]
    return scenario | {"steps": steps}
