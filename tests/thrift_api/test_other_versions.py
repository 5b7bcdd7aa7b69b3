"""Clients generated from older or newer definitions than HBase 2.6's."""

import copy
import random
from collections.abc import Callable
from contextlib import closing
from functools import partial

import pytest
from thrift.protocol.TBinaryProtocol import TBinaryProtocol

from answers import for_cellar
from replay import Replayer, load_recordings
from support.client import Json, Table, tdelete, tput, unique_name
from support.process import Server, hbase_url
from wire import Client

QUICK_SCENARIOS = [
    for_cellar(scenario, on_hbase=bool(hbase_url()))
    for scenario in load_recordings().values()
    if all(step.get("wait_ms", 0) < 100 for step in scenario["steps"])
]


class NonStrictClient(Client):
    def __init__(self, api: int, address: str, mode: str) -> None:
        super().__init__(api, address, mode)
        # Replies must be strict all the same.
        self.wire = TBinaryProtocol(self.transport, strictRead=True, strictWrite=False)


class ShufflingClient(Client):
    def __init__(self, api: int, address: str, mode: str) -> None:
        super().__init__(api, address, mode)
        self.random = random.Random(1)

    def write_fields(self, fields: list[list[Json]], values: dict[str, Json]) -> None:
        super().write_fields(self.random.sample(fields, len(fields)), values)


class FutureClient(Client):
    """Puts fields of every wire type, under ids that nobody has assigned, around the known ones."""

    EXTRAS: tuple[tuple[str, Json], ...] = (
        ("bool", True),
        ("i8", -1),
        ("i16", -300),
        ("i64", -(2**63)),
        ("double", 0.5),
        ("binary", "\x00\xff"),
        ("list<bool>", [True, False] * 8),
        ("set<i32>", [1, 2]),
        ("map<binary,list<i32>>", {"a": [1], "b": []}),
        ("map<i32,i32>", {}),
    )

    def write_fields(self, fields: list[list[Json]], values: dict[str, Json]) -> None:
        if fields is self.schema["structs"].get("TMutation"):  # A union has room for one field.
            super().write_fields(fields, values)
            return
        extras: list[list[Json]] = [[100 + n, f"extra{n}", kind] for n, (kind, _) in enumerate(self.EXTRAS)]
        extra_values = {f"extra{n}": value for n, (_, value) in enumerate(self.EXTRAS)}
        super().write_fields([*extras[::2], *fields, *extras[1::2]], values | extra_values)


@pytest.mark.parametrize(
    ("dialect", "mode"),
    [
        (NonStrictClient, "buffered-binary"),
        (NonStrictClient, "framed-binary"),
        (NonStrictClient, "http-binary"),
        (ShufflingClient, "buffered-binary"),
        (ShufflingClient, "framed-compact"),
        (FutureClient, "framed-binary"),
        (FutureClient, "buffered-compact"),
    ],
)
def test_the_recordings_hold_in_another_dialect(server: Server, dialect: Callable[..., Client], mode: str) -> None:
    replayer = Replayer(partial(dialect, address=server.address, mode=mode))
    problems = {scenario["name"]: replayer.run(scenario) for scenario in QUICK_SCENARIOS}
    assert {name: problem for name, problem in problems.items() if problem} == {}


def client_with(api: int, address: str, mode: str, **old_fields: list[Json]) -> closing[Client]:
    """A client in which each named struct has the given field, in place of any with the same id or name."""
    client = Client(api, address, mode)
    client.schema = copy.deepcopy(client.schema)
    for struct, old in old_fields.items():
        kept = [field for field in client.schema["structs"][struct] if field[0] != old[0] and field[1] != old[1]]
        client.schema["structs"][struct] = sorted([*kept, old])
    return closing(client)


@pytest.mark.parametrize("mode", ["buffered-binary", "buffered-compact"])
def test_the_boolean_in_the_place_of_batch_size_is_skipped(server: Server, table: Table, mode: str) -> None:
    table.put("r", {"f:a": "1", "f:b": "2"})
    with client_with(1, server.address, mode, TScan=[7, "sortColumns", "bool"]) as client:
        scanner = client.call("scannerOpenWithScan", {"tableName": table.name, "scan": {"sortColumns": True}})["result"]
        [row] = client.call("scannerGetList", {"id": scanner, "nbRows": 10})["result"]
    assert row["columns"].keys() == {"f:a", "f:b"}


@pytest.mark.parametrize("mode", ["buffered-binary", "buffered-compact"])
def test_the_retired_write_to_wal_fields_are_skipped(server: Server, table: Table, mode: str) -> None:
    old = {
        struct: [number, "writeToWal", "bool"] for struct, number in [("TPut", 4), ("TDelete", 5), ("TIncrement", 3)]
    }
    increment = {"row": "r", "columns": [{"family": "f", "qualifier": "n"}], "writeToWal": True}
    with client_with(2, server.address, mode, **old) as client:
        client.call("put", {"table": table.name, "tput": tput("r", {"f:a": "1", "f:b": "2"}, writeToWal=True)})
        client.call("deleteSingle", {"table": table.name, "tdelete": tdelete("r", "f:a", writeToWal=False)})
        client.call("increment", {"table": table.name, "tincrement": increment})
    assert table.get("r").keys() == {"f:b", "f:n"}


def test_a_required_field_of_the_wrong_type_counts_as_missing(server: Server, table: Table) -> None:
    with client_with(2, server.address, "buffered-binary", TGet=[1, "row", "i64"]) as client:
        reply = client.call("exists", {"table": table.name, "tget": {"row": 7}})
    assert reply["throws"] == "TApplicationException"
    assert "row" in reply["message"]


def test_a_client_from_before_attributes_keeps_its_cells_forever(server: Server) -> None:
    name = unique_name()
    with closing(NonStrictClient(1, server.address, "buffered-binary")) as client:
        client.call("createTable", {"tableName": name, "columnFamilies": [{"name": "f:", "timeToLive": -1}]})
        mutations = [{"isDelete": False, "column": "f:a", "value": "1"}]
        client.call("mutateRowTs", {"tableName": name, "row": "r", "mutations": mutations, "timestamp": 10})
        reply = client.call("get", {"tableName": name, "row": "r", "column": "f:a"})
    assert reply == {"result": [{"value": "1", "timestamp": 10}]}
