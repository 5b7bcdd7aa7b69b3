"""A client for Riak's protobuf API that shows exactly the fields on the wire.

It has its own small codec because the PyPI client `riak` needs a protobuf package too old to load our definitions.
"""

import re
import socket
import ssl
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from support.client import unique_name
from support.process import HOST, REPOSITORY
from support.waiting import PATIENCE_SECONDS

# By field name. A `bytes` field may be sent as text, and an enum goes by its name.
Fields = dict[str, Any]

ERROR = "RpbErrorResp"
CODES = {
    ERROR: 0,
    **{"RpbPingReq": 1, "RpbPingResp": 2, "RpbGetServerInfoReq": 7, "RpbGetServerInfoResp": 8},
    **{"RpbGetClientIdReq": 3, "RpbGetClientIdResp": 4, "RpbSetClientIdReq": 5, "RpbSetClientIdResp": 6},
    **{"RpbGetReq": 9, "RpbGetResp": 10, "RpbPutReq": 11, "RpbPutResp": 12, "RpbDelReq": 13, "RpbDelResp": 14},
    **{"RpbListBucketsReq": 15, "RpbListBucketsResp": 16, "RpbListKeysReq": 17, "RpbListKeysResp": 18},
    **{"RpbGetBucketReq": 19, "RpbGetBucketResp": 20, "RpbSetBucketReq": 21, "RpbSetBucketResp": 22},
    **{"RpbIndexReq": 25, "RpbIndexResp": 26, "RpbResetBucketReq": 29, "RpbResetBucketResp": 30},
    **{"RpbGetBucketTypeReq": 31, "RpbSetBucketTypeReq": 32},
    **{"RpbGetBucketKeyPreflistReq": 33, "RpbGetBucketKeyPreflistResp": 34},
    **{"RpbCounterUpdateReq": 50, "RpbCounterUpdateResp": 51, "RpbCounterGetReq": 52, "RpbCounterGetResp": 53},
    **{"DtFetchReq": 80, "DtFetchResp": 81, "DtUpdateReq": 82, "DtUpdateResp": 83},
    **{"RpbAuthReq": 253, "RpbAuthResp": 254, "RpbStartTls": 255},
}
NAMES = {code: name for name, code in CODES.items()}


@dataclass(frozen=True)
class Field:
    label: str
    type: str
    name: str
    number: int


_PROTO = (REPOSITORY / "src/protocol/riak_pb/riak.proto").read_text()
MESSAGES = {
    message: {
        name: Field(label, kind, name, int(number))
        for label, kind, name, number in re.findall(r"(\w+) (\w+) (\w+) = (\d+)", body)
    }
    for message, body in re.findall(r"^message (\w+) \{(.*?)^\}", _PROTO, re.M | re.S)
}
ENUMS = {
    enum: {name: int(number) for name, number in re.findall(r"(\w+) = (\d+)", body)}
    for enum, body in re.findall(r"enum (\w+) \{(.*?)\}", _PROTO, re.S)
}


def varint(number: int) -> bytes:
    groups = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def delimited(number: int, content: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(content)) + content


def _encode_one(field: Field, value: Any) -> bytes:
    if field.type in MESSAGES:
        return delimited(field.number, encode(field.type, value))
    if field.type == "bytes":
        return delimited(field.number, value.encode() if isinstance(value, str) else value)
    if field.type == "sint64":
        value = value << 1 ^ value >> 63
    return varint(field.number << 3) + varint(ENUMS[field.type][value] if field.type in ENUMS else value)


def encode(message: str, fields: Fields) -> bytes:
    parts: list[bytes] = []
    for name, value in fields.items():
        field = MESSAGES[message][name]
        parts += [_encode_one(field, item) for item in (value if field.label == "repeated" else [value])]
    return b"".join(parts)


def _wire_fields(data: bytes) -> Iterator[tuple[int, Any]]:
    position = 0

    def take_varint() -> int:
        nonlocal position
        number = shift = 0
        while True:
            byte = data[position]
            number, shift, position = number | (byte & 0x7F) << shift, shift + 7, position + 1
            if byte < 0x80:
                return number

    while position < len(data):
        tag, number = take_varint(), take_varint()
        if tag & 7 == 0:
            yield tag >> 3, number
            continue
        assert tag & 7 == 2, f"wire type {tag & 7}"
        assert position + number <= len(data), "a field is longer than its message"
        yield tag >> 3, data[position : position + number]
        position += number


def _decode_one(field: Field, value: Any) -> Any:
    assert isinstance(value, bytes) == (field.type == "bytes" or field.type in MESSAGES), f"wire type of {field.name}"
    if field.type in MESSAGES:
        return decode(field.type, value)
    if field.type in ENUMS:
        return {number: name for name, number in ENUMS[field.type].items()}[value]
    if field.type == "sint64":
        return value >> 1 ^ -(value & 1)
    return bool(value) if field.type == "bool" else value


def decode(message: str, data: bytes) -> Fields:
    by_number = {field.number: field for field in MESSAGES.get(message, {}).values()}
    fields: Fields = {}
    for number, value in _wire_fields(data):
        field = by_number[number]
        if field.label == "repeated":
            fields.setdefault(field.name, []).append(_decode_one(field, value))
        else:
            assert field.name not in fields, f"{field.name} came twice"
            fields[field.name] = _decode_one(field, value)
    missing = [field.name for field in by_number.values() if field.label == "required" and field.name not in fields]
    assert not missing, f"{message} lacks {missing}"
    return fields


def frame(code: int, payload: bytes = b"") -> bytes:
    return struct.pack(">IB", 1 + len(payload), code) + payload


def request(message: str, /, **fields: Any) -> bytes:
    return frame(CODES[message], encode(message, fields))


class RiakError(Exception):
    """The server answered with RpbErrorResp."""


class PbConnection:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection((HOST, port), PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.stream.close()
        self.socket.close()

    def receive_frame(self) -> tuple[str, bytes]:
        head = self.stream.read(5)
        if not head:
            raise EOFError("the server closed the connection")
        length, code = struct.unpack(">IB", head)
        return NAMES[code], self.stream.read(length - 1)

    def receive(self) -> Fields:
        message, payload = self.receive_frame()
        fields = decode(message, payload)
        if message == ERROR:
            raise RiakError(fields["errmsg"].decode())
        return fields

    def exchange(self, data: bytes) -> Fields:
        self.socket.sendall(data)
        return self.receive()

    def call(self, message: str, /, **fields: Any) -> Fields:
        return self.exchange(request(message, **fields))

    def call_streamed(self, message: str, /, **fields: Any) -> list[Fields]:
        frames = [self.call(message, **fields)]
        while not frames[-1].get("done"):
            frames.append(self.receive())
        return frames

    def start_tls(self, context: ssl.SSLContext) -> None:
        self.call("RpbStartTls")
        self.stream.close()
        self.socket = context.wrap_socket(self.socket, server_hostname=HOST)
        self.stream = self.socket.makefile("rb")

    def ping(self) -> None:
        self.socket.sendall(request("RpbPingReq"))
        assert self.receive_frame() == ("RpbPingResp", b"")


def new_key(bucket_type: str) -> Fields:
    """The fields that name a key in a new bucket."""
    return {"type": bucket_type, "bucket": unique_name(), "key": "k"}


def map_update(name: str | bytes, field_type: str, **operation: Any) -> Fields:
    """A DtOp, or a MapUpdate's part, that updates one field."""
    return {"map_op": {"updates": [{"field": {"name": name, "type": field_type}, **operation}]}}
