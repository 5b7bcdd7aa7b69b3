"""Replays the scenarios recorded from Riak's HTTP API. README.md, beside this file, describes their format."""

import base64
import gzip
import http.client
import json
import re
import secrets
import time
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = Any
Variables = dict[str, str]

OPAQUE = "<opaque>"
TIMEOUT_SECONDS = 30
VARIABLE = re.compile(r"\$\{(\w+)(\|url)?\}")
# Headers whose value is a comma-separated list in no particular order.
LIST_HEADERS = ("link", "x-riak-index-")
# Headers that must be absent when the record does not have them.
EXACT_HEADERS = ("x-riak-meta-", "x-riak-index-", "x-riak-deleted", "location")


@dataclass(frozen=True)
class Reply:
    """An HTTP reply, or one part of a multipart reply. Header names are lower case."""

    status: int
    headers: dict[str, str]
    body: bytes


def substitute(value: Json, variables: Variables) -> Json:
    """Replace ${name} and ${name|url} in every string of a JSON value."""

    def expand(match: re.Match[str]) -> str:
        text = variables[match[1]]
        return urllib.parse.quote(text, safe="") if match[2] else text

    if isinstance(value, str):
        return VARIABLE.sub(expand, value)
    if isinstance(value, list):
        return [substitute(item, variables) for item in value]
    if isinstance(value, dict):
        return {substitute(k, variables): substitute(v, variables) for k, v in value.items()}
    return value


def fold_headers(pairs: list[tuple[str, str]]) -> dict[str, str]:
    """Lower-case the names and join repeated headers with commas."""
    headers: dict[str, str] = {}
    for name, value in pairs:
        name = name.lower()
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def send(host: str, request: Json) -> Reply:
    """Send one request, with no headers but its own, Host and Content-Length."""
    body = base64.b64decode(request["body_base64"]) if "body_base64" in request else request["body"].encode()
    connection = http.client.HTTPConnection(host, timeout=TIMEOUT_SECONDS)
    try:
        connection.putrequest(request["method"], request["path"], skip_accept_encoding=True)
        for name, value in request["headers"].items():
            connection.putheader(name, value.encode())
        chunked = request["headers"].get("Transfer-Encoding") == "chunked"
        if not chunked and (body or request["method"] in ("PUT", "POST")):
            connection.putheader("Content-Length", str(len(body)))
        connection.endheaders(body, encode_chunked=chunked)
        response = connection.getresponse()
        pairs = [(name, value.encode("latin-1").decode(errors="replace")) for name, value in response.getheaders()]
        return Reply(response.status, fold_headers(pairs), response.read())
    finally:
        connection.close()


def split_parts(reply: Reply) -> list[Reply]:
    """Split a multipart body into its parts, in the order sent."""
    boundary = re.search(r'boundary="?([^";]+)', reply.headers.get("content-type", ""))
    if not boundary:
        raise ValueError("no multipart boundary")
    _, *chunks, end = (b"\r\n" + reply.body).split(b"\r\n--" + boundary[1].encode())
    if not end.startswith(b"--"):
        raise ValueError("no closing multipart boundary")
    parts = []
    for chunk in chunks:
        head, _, body = chunk.partition(b"\r\n\r\n")
        lines = [line.partition(":") for line in head.decode().split("\r\n") if line]
        parts.append(Reply(reply.status, fold_headers([(k, v.strip()) for k, _, v in lines]), body))
    return parts


def split_json(text: str) -> Iterator[Json]:
    """Yield the values of a run of concatenated JSON texts."""
    decoder = json.JSONDecoder()
    while text := text.lstrip():
        value, end = decoder.raw_decode(text)
        yield value
        text = text[end:]


def merge(objects: Iterator[Json]) -> Json:
    """Merge the objects of a stream into one, concatenating their arrays."""
    merged: dict[str, Json] = {}
    for item in objects:
        for name, value in item.items():
            merged[name] = merged.get(name, []) + value if isinstance(value, list) else value
    return merged


def decode(reply: Reply, body_format: str) -> Json:
    """Turn a reply's body into the form in which it is recorded."""
    match body_format:
        case "text":
            return reply.body.decode()
        case "gzip-text":
            return gzip.decompress(reply.body).decode()
        case "base64":
            return base64.b64encode(reply.body).decode()
        case "json":
            return json.loads(reply.body)
        case "json-names":
            return sorted(json.loads(reply.body))
        case "json-stream":
            return merge(split_json(reply.body.decode()))
        case "multipart-json":
            return merge(json.loads(part.body) for part in split_parts(reply))
        case "multipart":
            parts = sorted(split_parts(reply), key=lambda part: part.body)
            return [{"headers": part.headers, "body": part.body.decode()} for part in parts]
    raise ValueError(f"unknown format {body_format}")


def matches(want: Json, got: Json, mode: str = "exact") -> bool:
    """Compare JSON values; mode is "exact", "unordered" (arrays) or "subset"."""
    if type(want) is not type(got):
        return False
    if isinstance(want, str):
        return re.fullmatch(".+".join(map(re.escape, want.split(OPAQUE))), got) is not None
    if isinstance(want, dict):
        names_fit = want.keys() <= got.keys() if mode == "subset" else want.keys() == got.keys()
        return names_fit and all(matches(v, got[k], mode) for k, v in want.items())
    if isinstance(want, list):
        if mode == "subset":
            return all(any(matches(item, other, mode) for other in got) for item in want)
        if mode == "unordered":
            want, got = sorted(want, key=json.dumps), sorted(got, key=json.dumps)
        return len(want) == len(got) and all(matches(a, b, mode) for a, b in zip(want, got, strict=True))
    return bool(want == got)


def header_mismatches(want: dict[str, str], got: dict[str, str]) -> Iterator[str]:
    """Yield a line for each header that is missing, different or unexpected."""

    def items(name: str, value: str) -> list[str]:
        if name.startswith(LIST_HEADERS):
            return sorted(item.strip() for item in value.split(","))
        return [re.sub(r";\s*", "; ", value) if name == "content-type" else value]

    want = fold_headers(list(want.items()))
    for name, value in want.items():
        if name not in got or not matches(items(name, value), items(name, got[name])):
            yield f"header {name}: want {value!r}, got {got.get(name)!r}"
    for name in sorted(got.keys() - want.keys()):
        if name.startswith(EXACT_HEADERS):
            yield f"header {name}: want none, got {got[name]!r}"


def mismatches(want: Json, reply: Reply) -> Iterator[str]:
    """Yield a line for each way in which a reply differs from the record."""
    if reply.status != want["status"]:
        yield f"status: want {want['status']}, got {reply.status} {reply.body[:200]!r}"
        return
    if reply.status >= 400:
        return
    yield from header_mismatches(want["headers"], reply.headers)
    expected, body = want["body"], decode(reply, want["format"])
    if want["format"] == "multipart":
        for number, (part, other) in enumerate(zip(expected, body, strict=False), 1):
            for line in header_mismatches(part["headers"], other["headers"]):
                yield f"part {number}: {line}"
        expected, body = [p["body"] for p in expected], [p["body"] for p in body]
    if not matches(expected, body, want.get("match", "exact")):
        yield f"body: want {json.dumps(expected)[:600]}, got {json.dumps(body)[:600]}"


def extract(source: str, reply: Reply, body_format: str) -> str:
    """Read the value that a step's "save" entry names."""
    kind, _, name = source.partition(":")
    match kind:
        case "json":
            return str(decode(reply, body_format)[name])
        case "header":
            return reply.headers[name.lower()]
        case "header-tail":
            return reply.headers[name.lower()].rpartition("/")[2]
        case "part":
            index, _, header = name.partition(":")
            return str(decode(reply, "multipart")[int(index)]["headers"][header.lower()])
    raise ValueError(f"unknown save source {source}")


def run(host: str, scenario: Json) -> list[str]:
    """Run one scenario up to its first failing step and return that step's mismatches."""
    variables = {"bucket": f"{scenario['name']}-{secrets.token_hex(4)}"}
    for number, step in enumerate(scenario["steps"], 1):
        time.sleep(step.get("wait_ms", 0) / 1000)
        request = substitute(step["request"], variables)
        try:
            reply = send(host, request)
            problems = list(mismatches(substitute(step["response"], variables), reply))
            if not problems:
                for name, source in step.get("save", {}).items():
                    variables[name] = extract(source, reply, step["response"]["format"])
        except (
            OSError,
            EOFError,
            http.client.HTTPException,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
        ) as error:
            problems = [f"{type(error).__name__}: {error}"]
        if problems:
            where = f"step {number} ({request['method']} {request['path'][:200]})"
            return [f"{where}: {problem}" for problem in problems]
    return []


def load_recordings(*files: str) -> dict[str, Json]:
    """Read the scenarios in these files, by name."""
    lines = [line for file in files for line in (Path(__file__).parent / file).read_bytes().splitlines()]
    return {scenario["name"]: scenario for scenario in map(json.loads, lines)}
