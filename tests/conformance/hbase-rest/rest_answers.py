"""Cellar's answers to the scenarios that it need not pass as recorded. docs/compatibility.md lists each difference.

A patch maps step numbers, counted from 1, to the response that replaces the recorded one.
"""

from typing import Any

Json = Any

EXEMPT_TAGS = {"crash", "quirk", "internal"}

BAD_REQUEST, NOT_FOUND, CONFLICT = {"status": 400}, {"status": 404}, {"status": 409}
NO_CONTENT = {"status": 204, "headers": {}, "format": "text", "body": ""}


def answer(content_type: str, body_format: str, body: Json, match: str = "exact") -> Json:
    headers = {"Content-Type": content_type}
    return {"status": 200, "headers": headers, "format": body_format, "body": body, "match": match}


def created(path: str) -> Json:
    return {"status": 201, "headers": {"Location": "http://${host}" + path}, "format": "text", "body": ""}


def rows(*entries: str, prefix: str = "${row}") -> Json:
    """A JSON cell set. An entry is a key and then cells, such as `key a:q@10=value`, all percent-encoded."""

    def b64(text: str) -> str:
        return "${b64:" + text + "}"

    def cell(text: str) -> Json:
        column, _, rest = text.partition("@")
        timestamp, _, value = rest.partition("=")
        return {"column": b64(column), "timestamp": int(timestamp), "$": b64(value)}

    listed = [{"key": b64(prefix + key), "Cell": list(map(cell, cells))} for key, *cells in map(str.split, entries)]
    return answer("application/json", "json", {"Row": listed})


def plain_rows(*keys: str) -> Json:
    """Rows as many scenarios write them, each value being its family and its key."""
    return rows(*(f"{key} a:q@10=a{key} b:q@10=b{key}" for key in keys))


NEW_SCANNER = created("/${table}/scanner/<opaque>")
EVERY_VERSION = rows("r a:p@20=p20 a:q@30=v30 a:q@20=v20 a:q@10=v10 b:q@30=b30")
SCHEMA = {"name": "${table}", "IS_META": "false", "ColumnSchema": [{"INDEX_BLOCK_ENCODING": "NONE"}] * 2}
SCHEMA_TEXT = "{ NAME=> '${table}', IS_META => 'false', COLUMNS => [ { NAME => 'a', <opaque>VERSIONS => '1' } ] }"
STATUS = {"1": [{"1": ["<opaque>"], "6": [{"1": ["<opaque>"]}]}], "3": ["<number>"], "4": [0], "5": ["<opaque>"]}

AS_RECORDED = ["content-type-missing", "filter-no-op", "put-partial"]

DIFFERENT: dict[str, dict[int, Json]] = {
    "status-cluster-detail": {2: answer("application/x-protobuf", "protobuf:StorageClusterStatus", STATUS, "subset")},
    "schema-get-whole": {
        1: answer("application/json", "json", SCHEMA, "extra-names"),
        2: answer("text/plain", "text", SCHEMA_TEXT),
    },
    "schema-no-family": {1: CONFLICT, 2: BAD_REQUEST},
    "schema-failed-replace": {3: CONFLICT, 5: rows("r f:q@10=1", prefix=""), 6: created("/${own}/schema")},
    "schema-malformed": {1: BAD_REQUEST, 4: BAD_REQUEST},
    "increment-not-counter": {2: CONFLICT},
    "put-binary-path-timestamp": {2: rows("r a:q@42=v"), 4: rows("s a:q@42=v")},
    "get-time-range-zero-end": {2: BAD_REQUEST},
    "get-bad-numbers": dict.fromkeys([2, 3, 4, 5, 7, 8], BAD_REQUEST),
    "multiget-key-parsing": {7: rows("y.a1 a:q@10=aa1 b:q@10=ba1", "y.a2 a:q@10=aa2 b:q@10=ba2")},
    "multiget-bad": {1: BAD_REQUEST, 2: BAD_REQUEST},
    "delete-time-range": {2: BAD_REQUEST, 3: EVERY_VERSION, 5: EVERY_VERSION},
    "delete-glob": {3: BAD_REQUEST, 4: BAD_REQUEST, 5: plain_rows("a", "ab", "b", "c")},
    "gzip-refused": {2: rows("r a:q@10=hello")},
    "gzip-request-bad": {1: BAD_REQUEST},
    "head-scanner": {4: plain_rows("1"), 5: plain_rows("2")},
    "accept-default-scan": {2: rows("r a:q@10=hello")},
    "options": {1: NO_CONTENT | {"headers": {"Allow": "GET, HEAD, PUT, POST, DELETE, OPTIONS"}}},
    "key-plus-in-prefix": {2: plain_rows("a%202")},
    "key-not-utf8": {
        2: plain_rows("%FF"),
        5: rows("x%FE a:q@10=two", "x%FF a:q@10=one", "%FF a:q@10=a%FF b:q@10=b%FF"),
    },
    "key-star": {2: plain_rows("a*"), 4: plain_rows("c*d")},
    "key-base64-bad": {1: BAD_REQUEST, 2: BAD_REQUEST},
    "scan-reversed-prefix": {2: rows(*(f"{key} a:q@10={key}" for key in "edcba"))},
    "scan-bad-number": {1: BAD_REQUEST, 2: BAD_REQUEST},
    "scan-errors": {2: NOT_FOUND, 3: NOT_FOUND} | dict.fromkeys([4, 5, 6, 7], BAD_REQUEST),
    "filter-column-count": {6: rows("1 a:age@10=30", "2 a:age@20=41", "3 a:name@10=cyan", "4 b:tag@10=x")},
    "scanner-batch-zero": {3: plain_rows("1"), 4: NO_CONTENT, 8: plain_rows("1")},
    "scanner-starts-at-first-read": {4: plain_rows("1")},
    "scanner-unknown-id": dict.fromkeys([3, 4, 5], NOT_FOUND),
    "scanner-limit": {1: NEW_SCANNER, 2: NEW_SCANNER},
    "scanner-wrong-json": {1: NEW_SCANNER} | dict.fromkeys([2, 3, 4], BAD_REQUEST),
}


def is_exempt(scenario: Json) -> bool:
    return bool(EXEMPT_TAGS & set(scenario.get("tags", [])))


def for_cellar(scenario: Json) -> Json:
    patch = DIFFERENT.get(scenario["name"], {})
    steps = [step | {"response": patch.get(n, step["response"])} for n, step in enumerate(scenario["steps"], 1)]
    return scenario | {"steps": steps}
