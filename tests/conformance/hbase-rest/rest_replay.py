"""Replay recorded HBase REST scenarios against a server. README.md describes the format."""

import base64
import gzip
import http.client
import json
import re
import secrets
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote_to_bytes
from xml.etree import ElementTree

Json = Any
FAMILIES = {"ColumnSchema": [{"name": "a", "VERSIONS": "5"}, {"name": "b", "VERSIONS": "1"}]}
# Headers that must be absent when the record does not have them.
EXACT_HEADERS = ("content-encoding", "location", "x-timestamp", "x-row", "x-column")
# For each protobuf message, the fields that hold messages themselves.
NESTED: Json = {
    "CellSet": {1: {2: {}}},
    "TableSchema": {2: {}, 3: {2: {}}},
    "TableInfo": {2: {}},
    "NamespaceProperties": {1: {}},
    "StorageClusterStatus": {1: {6: {}}},
    "TableList": {},
    "Namespaces": {},
    "Version": {},
}
FAILURES = (OSError, EOFError, ValueError, LookupError, http.client.HTTPException, zlib.error, ElementTree.ParseError)


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]  # Names are lower case.
    body: bytes  # With gzip undone.


def substitute(value: Json, variables: dict[str, str]) -> Json:
    """Replace ${name}, then ${b64:TEXT} and ${b64url:TEXT}, in every string of a JSON value."""

    def encode(match: re.Match[str]) -> str:
        data = unquote_to_bytes(match[2])
        return (base64.b64encode(data, b"-_").rstrip(b"=") if match[1] else base64.b64encode(data)).decode()

    if isinstance(value, str):
        value = re.sub(r"\$\{(\w+)\}", lambda match: variables[match[1]], value)
        return re.sub(r"\$\{b64(url)?:([^}]*)\}", encode, value)
    if isinstance(value, list):
        return [substitute(item, variables) for item in value]
    if isinstance(value, dict):
        return {name: substitute(item, variables) for name, item in value.items()}
    return value


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """Return the varint that starts at an offset, and the offset after it."""
    rest, end = read_varint(data, at + 1) if data[at] >= 128 else (0, at + 1)
    return data[at] & 127 | rest << 7, end


def encode_protobuf(tree: Json) -> bytes:
    data = b""
    for field, values in tree.items():
        for item in values:
            if isinstance(item, int):
                data += varint(int(field) << 3) + varint(item)
            else:
                inner = encode_protobuf(item) if isinstance(item, dict) else unquote_to_bytes(item)
                data += varint(int(field) << 3 | 2) + varint(len(inner)) + inner
    return data


def decode_protobuf(data: bytes, nested: Json) -> Json:
    """Return {field number: [values]}; bytes, strings and doubles come percent-encoded."""
    tree: dict[str, list[Json]] = {}
    item: Json
    at = 0
    while at < len(data):
        key, at = read_varint(data, at)
        field, wire_type = key >> 3, key & 7
        if wire_type == 0:
            item, at = read_varint(data, at)
        else:
            size, at = read_varint(data, at) if wire_type == 2 else ({1: 8, 5: 4}[wire_type], at)
            inner, at = data[at : at + size], at + size
            item = decode_protobuf(inner, nested[field]) if field in nested else quote(inner, ":,")
        tree.setdefault(str(field), []).append(item)
    if at > len(data):
        raise ValueError("protobuf message is cut short")
    return tree


def xml_tree(element: ElementTree.Element) -> Json:
    text = (element.text or "").strip()
    return [element.tag, element.attrib, *([text] if text else []), *map(xml_tree, element)]


def decode(body: bytes, body_format: str) -> Json:
    """Turn a reply's body into the form in which it is recorded."""
    kind, _, message = body_format.partition(":")
    if kind == "protobuf-stream":
        joined = b""  # Concatenated messages merge, so where the frames end does not matter.
        while body:
            end = 2 + int.from_bytes(body[:2], "big")
            if end > len(body):
                raise ValueError("protobuf frame is cut short")
            joined, body = joined + body[2:end], body[end:]
        return decode_protobuf(joined, NESTED[message])
    if kind == "protobuf":
        return decode_protobuf(body, NESTED[message])
    if kind in ("json", "xml"):
        return json.loads(body) if kind == "json" else xml_tree(ElementTree.fromstring(body))
    text = quote(body, ":,") if kind == "bytes" else body.decode()
    return text.splitlines() if kind == "lines" else text


def send(host: str, request: Json) -> Reply:
    """Send one request, with no headers but its own, Host and Content-Length."""
    headers = request.get("headers", {})
    body = (
        encode_protobuf(request["body_protobuf"])
        if "body_protobuf" in request
        else unquote_to_bytes(request["body_bytes"])
        if "body_bytes" in request
        else request.get("body", "").encode()
    )
    body = gzip.compress(body) if request.get("gzip") else body
    chunked = headers.get("Transfer-Encoding") == "chunked"
    with closing(http.client.HTTPConnection(host, timeout=60)) as connection:
        connection.putrequest(request["method"], request["path"], skip_accept_encoding=True)
        for name, value in headers.items():
            connection.putheader(name, value)
        if not chunked and (body or request["method"] in ("PUT", "POST")):
            connection.putheader("Content-Length", str(len(body)))
        pieces = [body[at : at + 37] for at in range(0, len(body), 37)] if chunked else body
        connection.endheaders(pieces, encode_chunked=chunked)
        response = connection.getresponse()
        got, data = {k.lower(): v for k, v in response.getheaders()}, response.read()
    zipped = response.status < 400 and got.get("content-encoding") == "gzip"
    return Reply(response.status, got, gzip.decompress(data) if zipped else data)


def matches(want: Json, got: Json, mode: str = "exact") -> bool:
    """Compare JSON values; mode is "exact", "extra-names" or "subset"."""
    if want == "<now>":
        return str(got).isdigit() and abs(int(got) / 1000 - time.time()) < 3600
    if want == "<number>":
        return type(got) in (int, float)
    if type(want) is not type(got):
        return False
    if isinstance(want, str):
        return bool(re.fullmatch("(?s)" + ".+".join(map(re.escape, want.split("<opaque>"))), got))
    if isinstance(want, dict):
        names_fit = want.keys() == got.keys() if mode == "exact" else want.keys() <= got.keys()
        return names_fit and all(matches(v, got[k], mode) for k, v in want.items())
    if isinstance(want, list) and mode == "subset":
        return all(any(matches(item, other, mode) for other in got) for item in want)
    if isinstance(want, list):
        return len(want) == len(got) and all(matches(a, b, mode) for a, b in zip(want, got, strict=True))
    return bool(want == got)


def mismatches(want: Json, reply: Reply) -> Iterator[str]:
    """Yield a line for each way in which a reply differs from the record."""
    if reply.status != want["status"]:
        yield f"status: want {want['status']}, got {reply.status} {reply.body[:120]!r}"
    elif reply.status >= 400:
        if reply.body and not re.fullmatch(rb"[ -~]+\n", reply.body):
            yield f"body: want one line of text, got {reply.body[:500]!r}"
    else:
        headers = {name.lower(): value for name, value in want["headers"].items()}
        for name in sorted({*headers, *EXACT_HEADERS}):
            got = reply.headers.get(name)
            got = got.partition(";")[0] if got and name == "content-type" else got
            if not matches(headers.get(name), got) and (reply.body or name != "content-encoding"):
                yield f"header {name}: want {headers.get(name)!r}, got {got!r}"
        body = decode(reply.body, want["format"])
        if not matches(want["body"], body, want.get("match", "exact")):
            yield f"body: want {json.dumps(want['body'])[:500]}, got {json.dumps(body)[:500]}"


def drop(host: str, *paths: str) -> None:
    for path in paths:
        with suppress(*FAILURES):
            send(host, {"method": "DELETE", "path": path})


def run(host: str, table: str, scenario: Json) -> list[str]:
    """Run one scenario up to its first failing step and return that step's mismatches."""
    own = f"rest_{secrets.token_hex(6)}"
    variables = {"host": host, "table": table, "own": own, "row": scenario["name"] + "."}
    try:
        for number, step in enumerate(scenario["steps"], 1):
            time.sleep(step.get("wait_ms", 0) / 1000)
            request = substitute(step["request"], variables)
            try:
                reply = send(host, request)
                problems = list(mismatches(substitute(step["response"], variables), reply))
            except FAILURES as error:
                problems = [f"{type(error).__name__}: {error}"]
            if problems:
                where = f"step {number} ({request['method']} {request['path'][:200]})"
                return [f"{where}: {problem}" for problem in problems]
            for name, source in step.get("save", {}).items():
                header = source.removeprefix("header-tail:").lower()
                variables[name] = reply.headers[header].rpartition("/")[2]
        return []
    finally:
        if "${own}" in json.dumps(scenario):
            drop(host, f"/{own}/schema", f"/{own}:t/schema", f"/namespaces/{own}")


@contextmanager
def shared_table(host: str) -> Iterator[str]:
    """The table that scenarios know as ${table}."""
    table = f"rest_{secrets.token_hex(6)}"
    path = f"/{table}/schema"
    request = {"method": "PUT", "path": path, "headers": {"Content-Type": "application/json"}}
    assert send(host, request | {"body": json.dumps(FAMILIES)}).status == 201
    yield table
    drop(host, path)


def load_recordings() -> dict[str, Json]:
    lines = [line for path in sorted(Path(__file__).parent.glob("*.jsonl")) for line in path.read_bytes().splitlines()]
    return {scenario["name"]: scenario for scenario in map(json.loads, lines)}
