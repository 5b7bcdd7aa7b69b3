"""Thrift 2 calls, framed and binary, for the workloads that are written in Python and have only its library."""

import io
import socket
import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from bench.processes import BenchError

BOOL, BYTE, I16, I32, I64, STRING, STRUCT, MAP, LIST = 2, 3, 6, 8, 10, 11, 12, 13, 15
NUMBERS = {BOOL: ">?", BYTE: ">b", I16: ">h", I32: ">i", I64: ">q"}
CALL, REPLY = 0x80010001, 0x80010002
FAMILY = b"f"
PATIENCE_SECONDS = 120

# These encode a field. A struct is its fields, joined.


def number(kind: int, field: int, value: int) -> bytes:
    return struct.pack(">bh", kind, field) + struct.pack(NUMBERS[kind], value)


def binary(field: int, value: bytes) -> bytes:
    return struct.pack(">bhi", STRING, field, len(value)) + value


def nested(field: int, fields: bytes) -> bytes:
    return struct.pack(">bh", STRUCT, field) + fields + b"\0"


def structs(field: int, items: Sequence[bytes]) -> bytes:
    return struct.pack(">bhbi", LIST, field, STRUCT, len(items)) + b"\0".join([*items, b""])


def message(method: str, arguments: bytes) -> bytes:
    body = struct.pack(f">Ii{len(method)}si", CALL, len(method), method.encode(), 0) + arguments + b"\0"
    return struct.pack(">i", len(body)) + body


def column(qualifier: bytes, timestamp: int | None = None) -> bytes:
    return binary(1, FAMILY) + binary(2, qualifier) + (b"" if timestamp is None else number(I64, 3, timestamp))


def cell(qualifier: bytes, value: bytes, timestamp: int | None = None) -> bytes:
    return column(qualifier) + binary(3, value) + (b"" if timestamp is None else number(I64, 4, timestamp))


def row(key: bytes, parts: Sequence[bytes] = ()) -> bytes:
    """A TPut of cells, or a TGet or TDelete of columns."""
    return binary(1, key) + (structs(2, parts) if parts else b"")


def _read(source: io.BytesIO, kind: int) -> Any:
    """A struct comes back as its fields by number."""
    if kind in NUMBERS:
        return struct.unpack(NUMBERS[kind], source.read(struct.calcsize(NUMBERS[kind])))[0]
    if kind == STRING:
        return source.read(_read(source, I32))
    if kind == LIST:
        item_kind = _read(source, BYTE)
        return [_read(source, item_kind) for _ in range(_read(source, I32))]
    if kind == MAP:
        kinds = source.read(2)
        return [[_read(source, part) for part in kinds] for _ in range(_read(source, I32))]
    fields = {}
    while field_kind := _read(source, BYTE):
        field = _read(source, I16)
        fields[field] = _read(source, field_kind)
    return fields


def connect(address: str) -> socket.socket:
    host, port = address.rsplit(":", 1)
    return socket.create_connection((host, int(port)), PATIENCE_SECONDS)


class Thrift:
    def __init__(self, address: str) -> None:
        self.socket = connect(address)
        self.stream = self.socket.makefile("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stream.close()
        self.socket.close()

    def receive(self) -> Any:
        head = self.stream.read(4)
        if not head:
            raise BenchError("the server closed the connection")
        source = io.BytesIO(self.stream.read(int.from_bytes(head)))
        kind, method, _ = int.from_bytes(source.read(4)), _read(source, STRING), source.read(4)
        fields = _read(source, STRUCT)
        if kind != REPLY or 1 in fields:
            raise BenchError(f"{method.decode()} failed: {fields}")
        return fields.get(0)

    def call(self, method: str, arguments: bytes) -> Any:
        self.socket.sendall(message(method, arguments))
        return self.receive()

    def create(self, table: bytes, versions: int = 1, settings: bytes = b"") -> None:
        family = binary(1, FAMILY) + number(I32, 10, versions) + settings
        self.call("createTable", nested(1, nested(1, binary(2, table)) + structs(2, [family])))

    def drop(self, table: bytes) -> None:
        for method in "disableTable", "deleteTable":
            self.call(method, nested(1, binary(2, table)))

    def put(self, table: bytes, rows: Sequence[bytes]) -> None:
        self.call("putMultiple", binary(1, table) + structs(2, rows))

    def delete(self, table: bytes, rows: Sequence[bytes]) -> None:
        self.call("deleteMultiple", binary(1, table) + structs(2, rows))

    def get(self, table: bytes, get: bytes) -> list[bytes]:
        """The values."""
        return _values([self.call("get", binary(1, table) + nested(2, get))])

    def open_scanner(self, table: bytes) -> int:
        return int(self.call("openScanner", binary(1, table) + nested(2, b"")))

    def scan(self, table: bytes, scan: bytes, count: int) -> list[bytes]:
        """The values."""
        return _values(self.call("getScannerResults", binary(1, table) + nested(2, scan) + number(I32, 3, count)))


def _values(results: Iterable[Mapping[int, Any]]) -> list[bytes]:
    return [found[3] for result in results for found in result[2]]
