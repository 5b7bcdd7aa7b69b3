"""The inputs from which fuzzing starts: the recorded scenarios, and Cellar's own calls, which they lack."""

import base64
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote_to_bytes

from thrift.transport.TTransport import TMemoryBuffer

import pb_replay
import replay
import rest_replay
import riak_replay
from fuzz.inputs import GZIP, HANDLE, OTHER, PIPELINED, UNWRAPPED, http_step, input_of, step
from support import riak_pb
from support.process import REPOSITORY
from wire import Codec

Json = Any

BYTES_MAX = 4096
# The clock of the targets' engine.
NOW = 1_700_000_000_000
JSON = {"Content-Type": "application/json"}
TOKEN = f"t1.{NOW}.id"

_INCREMENT = {"row": "r", "family": "f", "qualifier": "n", "amount": 5, "minimum": 0, "maximum": 9}
_WITH_TOKEN = {"attributes": {"cellar.token": TOKEN}}
OWN_THRIFT_CALLS = [
    ("cellarInfo", {}),
    ("cellarLogIn", {"user": "u", "password": "p"}),
    ("cellarTakesTokens", {"table": "t"}),
    ("cellarIncrementWithin", {"table": "t", "increment": _INCREMENT | _WITH_TOKEN}),
    ("cellarIncrementWithin", {"table": "t", "increment": _INCREMENT | {"qualifier": "d", "decimalText": True}}),
    ("deleteSingle", {"table": "t", "tdelete": {"row": "r"} | _WITH_TOKEN}),
]
ADMIN_REQUESTS = [
    *(f"GET /{path}" for path in ("health", "status", "status/engine", "sites", "bucket-types", "backups/1")),
    *(
        f"GET /console/api/{path}"
        for path in (
            "tables",
            "schema?table=t",
            "rows?table=t&column=f:q&versions=2&filter=KeyOnlyFilter()",
            "hot-rows",
        )
    ),
    *(f"GET /console/api/{path}?type=sets&bucket=b&key=k" for path in ("buckets", "keys", "value")),
    *("PUT /bucket-types/own", "PUT /tokens/t", "POST /backups", "DELETE /sites/other", "POST /replication"),
]
SHORT_UPDATES = {
    "flags": {"enable": True},
    "registers": {"assign": "x"},
    "sets": {"add_all": ["a", "b"], "remove_all": ["c"]},
    "maps": {
        "update": {
            "counters": {"n": {"increment": 2}},
            "registers": {"r": {"assign": "x"}},
            "maps": {"m": {"update": {"flags": {"f": {"disable": True}}, "sets": {"s": {"add": "a"}}}}},
        }
    },
}
IMPORTED_LINES = [
    {"table": "t", "enabled": True, "families": [{"name": "f", "versions": 3, "ttl": 9, "settings": {"A\\x00": "b"}}]},
    {"row": {"hex": "00ff"}, "cells": [{"column": "f:q", "timestamp": 1, "value": {"int64": -1}}], "ttl_ms": 5},
    {"row": "é", "cells": [{"column": {"base64": "Zjr/"}, "value": "v"}]},
    {"end": True},
]
IMPORTED_SHEETS = ['key, a, f:b\r\n1, é,"x""\ny"\r\n', "sep=;\nk;a\n1;2\n\n", ":row\tf:q\n'=\\x00\t-1.5\n", "=1+\\xff"]


def recorded(file: str) -> list[Json]:
    return [json.loads(line) for line in (REPOSITORY / "tests/conformance" / file).read_bytes().splitlines()]


def thrift_step(number: int, api: int, call: str, args: Json) -> bytes:
    """The number picks the transport and the protocol."""
    buffer = TMemoryBuffer()
    Codec(api, buffer, "compact" if number % 4 == 3 else "binary").write_call(call, args, 1)
    kind = [UNWRAPPED, 0, UNWRAPPED | PIPELINED, UNWRAPPED, OTHER][number % 5]
    return step(buffer.getvalue(), b"POST / HTTP/1.1\r\n" if kind == OTHER else b"", kind)


def thrift() -> Iterator[bytes]:
    handle = int.from_bytes(HANDLE.encode())
    variables = {"row": "r", "table": "own", "ns": "ns", "x": "x", "now": NOW, "id": handle, "other": handle}
    variables |= {"plain": "t", "versions": "t", "aging": "t", "disabled": "off"}
    for number, scenario in enumerate(replay.load_recordings().values()):
        steps = replay.substitute(scenario["steps"], variables)
        yield input_of((thrift_step(number, each["api"], each["call"], each["args"]) for each in steps), number % 2 * 7)
    for number, (call, args) in enumerate(OWN_THRIFT_CALLS):
        yield input_of([thrift_step(number, 2, call, args)] * 2)


def rest_step(request: Json) -> bytes:
    body = unquote_to_bytes(request.get("body_bytes", "")) + request.get("body", "").encode()
    body += rest_replay.encode_protobuf(request.get("body_protobuf", {}))
    headers = dict(request.get("headers", {}))
    if request.get("gzip"):
        del headers["Content-Encoding"]
    return http_step(request["method"], request["path"], headers, body, GZIP if request.get("gzip") else 0)


def rest() -> Iterator[bytes]:
    variables = defaultdict(lambda: HANDLE, host="localhost", table="t", own="own", row="r")
    for number, scenario in enumerate(rest_replay.load_recordings().values()):
        requests = rest_replay.substitute([each["request"] for each in scenario["steps"]], variables)
        yield input_of(map(rest_step, requests), number % 2 * 23)
    headers = {"Content-Type": "application/octet-stream", "Idempotency-Key": TOKEN, "Expect": "100-continue"}
    yield input_of([http_step("PUT", "/t/r/f:q", headers, b"v", PIPELINED)] * 2)
    for request in ADMIN_REQUESTS:
        method, path = request.split()
        yield input_of([http_step(method, path, JSON, b'{"props":{"datatype":"hll","hll_precision":9}}', OTHER)])


def riak_step(request: Json) -> bytes:
    body = base64.b64decode(request["body_base64"]) if "body_base64" in request else request["body"].encode()
    return http_step(request["method"], request["path"], request["headers"], body)


def riak_http() -> Iterator[bytes]:
    scenarios = riak_replay.load_recordings("http-buckets.jsonl", "http-datatypes.jsonl", "http-objects.jsonl")
    for number, scenario in enumerate(scenarios.values()):
        variables = defaultdict(lambda: HANDLE, bucket=f"b{number}")
        requests = riak_replay.substitute([each["request"] for each in scenario["steps"]], variables)
        yield input_of(map(riak_step, requests), number % 2 * 23)
    for name, update in SHORT_UPDATES.items():
        path = f"/types/{name}/buckets/b/datatypes/k"
        first = http_step(
            "POST", f"{path}?returnbody=true", JSON | {"Idempotency-Key": "k"}, json.dumps(update).encode()
        )
        yield input_of([first, first, http_step("POST", path, JSON, json.dumps(update | {"context": HANDLE}).encode())])


def riak_pb_step(request: Json, variables: dict[str, bytes]) -> bytes:
    fields = riak_pb.encode(request["name"], pb_replay.resolve(request.get("fields", {}), variables))
    return step(bytes.fromhex(request.get("payload_hex", "")) + fields, bytes([request["code"]]), PIPELINED)


def riak_protobuf() -> Iterator[bytes]:
    for number, scenario in enumerate(pb_replay.load_recordings().values()):
        variables = defaultdict(bytes, bucket=f"b{number}".encode())
        yield input_of((riak_pb_step(each["request"], variables) for each in scenario["steps"]), number % 2 * 7)


def filters() -> Iterator[bytes]:
    language, in_json, in_protobuf = range(3)
    for number, case in enumerate(recorded("hbase-thrift/filters.jsonl")[1:]):
        if text := case.get("scan", {}).get("filterString"):
            yield input_of([step(text.encode("latin-1"), kind=language)], number % 8)
    for case in recorded("hbase-thrift/filter-bytes.jsonl"):
        yield input_of([step(base64.b64decode(case["base64"]), kind=in_protobuf)])
    for scenario in recorded("hbase-rest/filters.jsonl"):
        for each in scenario["steps"]:
            body = rest_replay.substitute(each["request"].get("body", ""), {"row": "a"})
            if body.startswith("{") and (text := json.loads(body).get("filter")):
                yield input_of([step(text.encode(), kind=in_json)])


def imports() -> Iterator[bytes]:
    for number, encoding in enumerate(["utf-8", "windows-1252", "utf-16"]):
        yield input_of([step("\n".join(map(json.dumps, IMPORTED_LINES)).encode(encoding), kind=2 * number)])
        for sheet in IMPORTED_SHEETS:
            yield input_of([step(sheet.encode(encoding), kind=2 * number + 1)])


# The last three make their own.
TARGETS: dict[str, Callable[[], Iterator[bytes]]] = {
    "thrift": thrift,
    "rest": rest,
    "riak_http": riak_http,
    "riak_pb": riak_protobuf,
    "filter": filters,
    "import": imports,
    "context": lambda: iter(()),
    "peer": lambda: iter(()),
    "hbase": lambda: iter(()),
}


def seeds_of(target: str) -> list[bytes]:
    return [seed for seed in TARGETS[target]() if len(seed) <= BYTES_MAX]
