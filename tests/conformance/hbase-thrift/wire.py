"""Calls HBase's Thrift 1 or Thrift 2 service with plain values, driven by the field tables beside this file.

Structs are dicts of the fields that are on the wire, enums go by name, and `binary` is a string
whose code points 0-255 are the bytes. Needs Apache Thrift's Python library.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from thrift.protocol import TBinaryProtocol, TCompactProtocol
from thrift.Thrift import TApplicationException, TMessageType, TType
from thrift.transport import THttpClient, TSocket, TTransport

SCALARS = {
    "bool": (TType.BOOL, "Bool"),
    "i8": (TType.BYTE, "Byte"),
    "i16": (TType.I16, "I16"),
    "i32": (TType.I32, "I32"),
    "i64": (TType.I64, "I64"),
    "double": (TType.DOUBLE, "Double"),
    "string": (TType.STRING, "String"),
    "binary": (TType.STRING, "Binary"),
}
CONTAINERS = {"list": TType.LIST, "set": TType.SET, "map": TType.MAP}
TIMEOUT_MS = 60_000
FRAMINGS = ("buffered", "framed", "http")
MODES = [f"{framing}-{encoding}" for framing in FRAMINGS for encoding in ("binary", "compact")]
# HBase served this call from 0.94 to 1.6, so the field tables of 2.6 lack it.
GET_ROW_OR_BEFORE = {
    "args": [
        [1, "tableName", "binary", "default"],
        [2, "row", "binary", "default"],
        [3, "family", "binary", "default"],
    ],
    "returns": "list<TCell>",
    "throws": [[1, "io", "IOError"]],
}
# Cellar's own calls, from idl/hbase2.thrift.
_TABLE = [1, "table", "binary", "required"]
_IO_ERROR = [[1, "io", "TIOError"]]
CELLAR_CALLS = {
    "cellarLogIn": {
        "args": [[1, "user", "binary", "required"], [2, "password", "binary", "required"]],
        "returns": "void",
        "throws": _IO_ERROR,
    },
    "cellarInfo": {"args": [], "returns": "TCellarInfo", "throws": _IO_ERROR},
    "cellarTakesTokens": {"args": [_TABLE], "returns": "bool", "throws": _IO_ERROR},
    "cellarIncrementWithin": {
        "args": [_TABLE, [2, "increment", "TBoundedIncrement", "required"]],
        "returns": "TBoundedResult",
        "throws": _IO_ERROR,
    },
}
CELLAR_STRUCTS = {
    "TCellarInfo": [
        [1, "version", "string", "required"],
        [2, "clusterId", "string", "required"],
        [3, "features", "list<string>", "required"],
        [4, "tokenWindowMs", "i64", "required"],
        [5, "nowMs", "i64", "required"],
        [6, "riakHttpPort", "i32", "optional"],
    ],
    "TBoundedIncrement": [
        [1, "row", "binary", "required"],
        [2, "family", "binary", "required"],
        [3, "qualifier", "binary", "required"],
        [4, "amount", "i64", "required"],
        [5, "minimum", "i64", "optional"],
        [6, "maximum", "i64", "optional"],
        [7, "decimalText", "bool", "optional"],
        [8, "durability", "TDurability", "optional"],
        [9, "attributes", "map<binary,binary>", "optional"],
    ],
    "TBoundedResult": [[1, "applied", "bool", "required"], [2, "value", "i64", "required"]],
}


@cache
def load_schema(api: int) -> Any:
    """The field table of a service. Callers share it, and must copy it to change it."""
    schema = json.loads(Path(__file__).with_name(f"hbase-thrift{api}.json").read_text())
    if api == 1:
        schema["calls"]["getRowOrBefore"] = GET_ROW_OR_BEFORE
    else:
        schema["calls"] |= CELLAR_CALLS
        schema["structs"] |= CELLAR_STRUCTS
    return schema


def split_type(name: str) -> tuple[str, list[str]]:
    """`map<binary,TCell>` -> ("map", ["binary", "TCell"])."""
    outer, _, inner = name.partition("<")
    return outer, inner[:-1].split(",", 1) if outer == "map" else [inner[:-1]]


class Codec:
    """Writes calls to a transport and reads replies from it. `encoding` is `binary` or `compact`."""

    def __init__(self, api: int, transport: Any, encoding: str) -> None:
        self.schema = load_schema(api)
        protocol = TCompactProtocol.TCompactProtocol if encoding == "compact" else TBinaryProtocol.TBinaryProtocol
        self.wire = protocol(transport)

    def signature(self, name: str) -> Any:
        return self.schema["calls"].get(name, {"args": [], "returns": "void", "throws": []})

    def write_call(self, name: str, args: dict[str, Any], sequence: int) -> None:
        self.wire.writeMessageBegin(name, TMessageType.CALL, sequence)
        self.write_fields(self.signature(name)["args"], args)
        self.wire.writeMessageEnd()

    def read_reply(self, name: str, sequence: int) -> dict[str, Any]:
        """Returns {"result": value}, or {"throws": type, "message": text}."""
        echoed_name, message_type, echoed_sequence = self.wire.readMessageBegin()
        if (echoed_name, echoed_sequence) != (name, sequence):
            raise ValueError(f"the reply to {name} #{sequence} is labelled {echoed_name} #{echoed_sequence}")
        if message_type == TMessageType.EXCEPTION:
            error = TApplicationException()
            error.read(self.wire)
            self.wire.readMessageEnd()
            return {"throws": "TApplicationException", "message": error.message, "type": error.type}
        spec = self.signature(name)
        reply = self.read_fields([[0, "result", spec["returns"]], *spec["throws"]])
        self.wire.readMessageEnd()
        for _, field, kind in spec["throws"]:
            if field in reply:
                return {"throws": kind, **reply[field]}
        return {"result": reply.get("result")}

    def type_id(self, kind: str) -> int:
        if kind in SCALARS:
            return int(SCALARS[kind][0])
        if kind in self.schema["enums"]:
            return int(TType.I32)
        return int(CONTAINERS.get(split_type(kind)[0], TType.STRUCT))

    def write_fields(self, fields: list[list[Any]], values: dict[str, Any]) -> None:
        if unknown := values.keys() - {field[1] for field in fields}:
            raise KeyError(f"no such field: {unknown}")
        self.wire.writeStructBegin("")
        for number, name, kind, *_ in fields:
            if name in values:
                self.wire.writeFieldBegin(name, self.type_id(kind), number)
                self.write(kind, values[name])
                self.wire.writeFieldEnd()
        self.wire.writeFieldStop()
        self.wire.writeStructEnd()

    def write(self, kind: str, value: Any) -> None:
        outer, inner = split_type(kind)
        if kind in SCALARS:
            getattr(self.wire, "write" + SCALARS[kind][1])(value.encode("latin-1") if kind == "binary" else value)
        elif kind in self.schema["enums"]:
            self.wire.writeI32(self.schema["enums"][kind].get(value, value))
        elif outer == "map":
            self.wire.writeMapBegin(self.type_id(inner[0]), self.type_id(inner[1]), len(value))
            for key, item in value.items():
                self.write(inner[0], key)
                self.write(inner[1], item)
            self.wire.writeMapEnd()
        elif outer in CONTAINERS:
            self.wire.writeListBegin(self.type_id(inner[0]), len(value))
            for item in value:
                self.write(inner[0], item)
            self.wire.writeListEnd()
        else:
            self.write_fields(self.schema["structs"][kind], value)

    def read_fields(self, fields: list[list[Any]]) -> dict[str, Any]:
        known = {field[0]: field for field in fields}
        values = {}
        self.wire.readStructBegin()
        while (header := self.wire.readFieldBegin())[1] != TType.STOP:
            _, type_id, number = header
            if number not in known or type_id != self.type_id(known[number][2]):
                raise ValueError(f"unexpected field {number} of wire type {type_id}")
            values[known[number][1]] = self.read(known[number][2])
            self.wire.readFieldEnd()
        self.wire.readStructEnd()
        return values

    def read(self, kind: str) -> Any:
        outer, inner = split_type(kind)
        if kind in SCALARS:
            value = getattr(self.wire, "read" + SCALARS[kind][1])()
            return value.decode("latin-1") if kind == "binary" else value
        if kind in self.schema["enums"]:
            number = self.wire.readI32()
            return next((name for name, n in self.schema["enums"][kind].items() if n == number), number)
        if outer == "map":
            size = self.wire.readMapBegin()[2]
            pairs = [(self.read(inner[0]), self.read(inner[1])) for _ in range(size)]
            self.wire.readMapEnd()
            return dict(pairs)
        if outer in CONTAINERS:
            items = [self.read(inner[0]) for _ in range(self.wire.readListBegin()[1])]
            self.wire.readListEnd()
            return items
        return self.read_fields(self.schema["structs"][kind])


class Client(Codec):
    """One connection, in one of MODES."""

    def __init__(self, api: int, address: str, mode: str = "buffered-binary") -> None:
        framing, encoding = mode.split("-")
        if framing == "http":
            self.transport = THttpClient.THttpClient(f"http://{address}/")
            self.transport.setTimeout(TIMEOUT_MS)
        else:
            host, port = address.rsplit(":", 1)
            socket = TSocket.TSocket(host, int(port))
            socket.setTimeout(TIMEOUT_MS)
            framed = framing == "framed"
            self.transport = (TTransport.TFramedTransport if framed else TTransport.TBufferedTransport)(socket)
        super().__init__(api, self.transport, encoding)
        self.sequence = 0
        self.transport.open()

    def close(self) -> None:
        self.transport.close()

    def call(self, name: str, args: dict[str, Any]) -> dict[str, Any]:
        self.sequence += 1
        self.write_call(name, args, self.sequence)
        self.transport.flush()
        return self.read_reply(name, self.sequence)
