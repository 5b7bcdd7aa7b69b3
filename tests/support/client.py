"""Terse access to both services. As in `wire`, bytes are strings of the code points 0-255."""

import itertools
import random
import secrets
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import pytest

from replay import is_one_line
from support.waiting import now_ms
from wire import Client

Json = Any
Cell = tuple[str, str, int]

MAX_I32 = 2**31 - 1
_name_numbers = itertools.count()
# Workers, and runs, may share a cluster.
_NAME_PREFIX = f"name{secrets.token_hex(4)}n"


class CallError(Exception):
    """An exception that the server sent."""

    def __init__(self, reply: Json) -> None:
        self.kind: str = reply["throws"]
        self.message: str = reply.get("message") or ""
        self.can_retry: bool = reply.get("canRetry", False)
        super().__init__(f"{self.kind}: {self.message}")


@contextmanager
def refused(kind: str, *mentions: str) -> Iterator[None]:
    """Expects an exception of this type, with a one-line message that has each of `mentions`."""
    with pytest.raises(CallError) as caught:
        yield
    assert caught.value.kind == kind
    assert is_one_line(caught.value.message)
    for mention in mentions:
        assert mention in caught.value.message


class Connection:
    """Makes each call a method, which takes keyword arguments and returns the result or raises CallError."""

    def __init__(self, api: int, address: str, mode: str = "buffered-binary") -> None:
        self.client = Client(api, address, mode)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()

    def __getattr__(self, call: str) -> Callable[..., Json]:
        if call not in self.client.schema["calls"]:
            raise AttributeError(call)

        def invoke(**args: Json) -> Json:
            reply = self.client.call(call, args)
            if "throws" in reply:
                raise CallError(reply)
            return reply["result"]

        return invoke


def unique_name() -> str:
    return f"{_NAME_PREFIX}{next(_name_numbers)}"


def token(text: str | None = None) -> dict[str, str]:
    """Attributes that carry this retry token, or a new timed one."""
    return {"cellar.token": f"t1.{now_ms()}.{uuid.uuid4()}" if text is None else text}


def pack(number: int) -> str:
    return number.to_bytes(8, "big", signed=True).decode("latin-1")


def unpack(value: str) -> int:
    return int.from_bytes(value.encode("latin-1"), "big", signed=True)


def noise(seed: int, size: int) -> str:
    """A repeatable value that does not compress."""
    return random.Random(seed).randbytes(size).decode("latin-1")


def column(name: str) -> Json:
    family, colon, qualifier = name.partition(":")
    return {"family": family, "qualifier": qualifier} if colon else {"family": family}


def tput(row: str, values: Mapping[str, str], **fields: Json) -> Json:
    return {"row": row, "columnValues": [column(name) | {"value": value} for name, value in values.items()], **fields}


def tdelete(row: str, *columns: str, **fields: Json) -> Json:
    return {"row": row, **({"columns": [column(name) for name in columns]} if columns else {}), **fields}


def time_range(start: int, end: int) -> Json:
    return {"minStamp": start, "maxStamp": end}


def cells_of(result: Json) -> list[Cell]:
    return [(f"{c['family']}:{c['qualifier']}", c["value"], c["timestamp"]) for c in result["columnValues"]]


def values_of(result: Json) -> dict[str, str]:
    return {name: value for name, value, _ in reversed(cells_of(result))}


class Table:
    """A table seen through a Thrift 2 connection. Further keyword arguments are fields of the request's struct."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.connection = connection
        self.name = name
        self.table_name = {"qualifier": name}

    @classmethod
    def create(cls, connection: Connection, *families: Json, **fields: Json) -> Self:
        """A new table, by default with the families `f` and `g`."""
        table = cls(connection, unique_name())
        columns = list(families) or [{"name": "f"}, {"name": "g"}]
        connection.createTable(desc={"tableName": table.table_name, "columns": columns, **fields})
        return table

    def put(self, row: str, values: Mapping[str, str], **fields: Json) -> None:
        self.connection.put(table=self.name, tput=tput(row, values, **fields))

    def put_rows(self, rows: Mapping[str, Mapping[str, str]], **fields: Json) -> None:
        self.connection.putMultiple(
            table=self.name, tputs=[tput(row, values, **fields) for row, values in rows.items()]
        )

    def delete(self, row: str, *columns: str, **fields: Json) -> None:
        self.connection.deleteSingle(table=self.name, tdelete=tdelete(row, *columns, **fields))

    def increment(self, row: str, name: str, amount: int = 1, **fields: Json) -> int:
        request = {"row": row, "columns": [column(name) | {"amount": amount}], **fields}
        return unpack(values_of(self.connection.increment(table=self.name, tincrement=request))[name])

    def increment_within(self, row: str, name: str, amount: int, **fields: Json) -> tuple[bool, int]:
        request = {"row": row, **column(name), "amount": amount, **fields}
        result = self.connection.cellarIncrementWithin(table=self.name, increment=request)
        return result["applied"], result["value"]

    def append(self, row: str, name: str, suffix: str, **fields: Json) -> str:
        request = {"row": row, "columns": [column(name) | {"value": suffix}], **fields}
        return values_of(self.connection.append(table=self.name, tappend=request))[name]

    def check_and_put(self, row: str, name: str, expected: str, value: str) -> bool:
        check = {"table": self.name, "row": row, **column(name), "value": expected}
        return bool(self.connection.checkAndPut(**check, tput=tput(row, {name: value})))

    def check_and_delete(self, row: str, name: str, expected: str) -> bool:
        check = {"table": self.name, "row": row, **column(name), "value": expected}
        return bool(self.connection.checkAndDelete(**check, tdelete=tdelete(row, name)))

    def _get(self, row: str, columns: tuple[str, ...], fields: Json) -> Json:
        return self.connection.get(table=self.name, tget={"row": row, "columns": list(map(column, columns)), **fields})

    def get(self, row: str, *columns: str, **fields: Json) -> dict[str, str]:
        """The newest value of each column."""
        return values_of(self._get(row, columns, fields))

    def versions(self, row: str, *columns: str, **fields: Json) -> list[Cell]:
        return cells_of(self._get(row, columns, {"maxVersions": MAX_I32, **fields}))

    def scan(self, **fields: Json) -> list[Json]:
        return list(self.connection.getScannerResults(table=self.name, tscan=fields, numRows=MAX_I32))

    def contents(self) -> dict[str, dict[str, str]]:
        return {result["row"]: values_of(result) for result in self.scan()}

    def open_scanner(self, **fields: Json) -> int:
        return int(self.connection.openScanner(table=self.name, tscan=fields))

    def fetch(self, scanner: int, count: int) -> list[Json]:
        return list(self.connection.getScannerRows(scannerId=scanner, numRows=count))

    def alter(self, family: str, **settings: Json) -> None:
        self.connection.modifyColumnFamily(tableName=self.table_name, column={"name": family, **settings})

    def disable(self) -> None:
        self.connection.disableTable(tableName=self.table_name)

    def truncate(self) -> None:
        self.disable()
        self.connection.truncateTable(tableName=self.table_name, preserveSplits=False)

    def drop(self) -> None:
        self.disable()
        self.connection.deleteTable(tableName=self.table_name)


@contextmanager
def open_table(address: str, name: str | None = None) -> Iterator[Table]:
    """The named table, or a new one, on a connection of its own."""
    with Connection(2, address) as connection:
        yield Table(connection, name) if name else Table.create(connection)
