"""Writes the messages of fuzz_input.proto."""

from collections.abc import Iterable

from support.riak_pb import delimited, varint

# The bits of a step's kind on a port, as in port_targets.cc.
CHUNKS, GZIP, UNWRAPPED, PIPELINED, OTHER = 1, 2, 3, 4, 8
HANDLE = "HNDL"


def step(body: bytes, head: bytes = b"", kind: int = 0) -> bytes:
    trailers = delimited(5, b"Trailer: x\r\n") if kind & UNWRAPPED == CHUNKS else b""
    return delimited(1, b"\x08" + varint(kind) + delimited(2, head) + delimited(3, body) + trailers)


def input_of(steps: Iterable[bytes], variant: int = 0) -> bytes:
    return b"".join(steps) + b"\x10" + varint(variant)


def http_step(method: str, path: str, headers: dict[str, str], body: bytes = b"", kind: int = 0) -> bytes:
    if headers.get("Transfer-Encoding") == "chunked":
        kind |= CHUNKS
    lines = [f"{name}: {value}" for name, value in headers.items() if name != "Transfer-Encoding"]
    return step(body, "\r\n".join([f"{method} {path} HTTP/1.1", *lines, ""]).encode(), kind)
