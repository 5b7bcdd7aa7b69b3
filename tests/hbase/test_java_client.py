"""Cellar and a Java application on the same tables."""

import random

import pytest

from support.client import MAX_I32, Connection, Table, column, noise, pack, refused, token
from support.java_client import JavaClient, Version
from support.process import MIB, Server
from support.waiting import now_ms

FAMILIES = {"f": 3, "g": 3}
SPLITS = ["\x00\x00", ",", "a,b", "m", "\x80"]
# The catalog's keys are split at commas, and do not sort as bytes.
ROWS = ["\x00", "\x00\x00", " ", "+", ",", ",,", "-", "a", "a,", "a,b", "a,b,1", "m", "\x7f", "\x80", "\xff" * 300]


def awkward_cells() -> list[Version]:
    """In the order of a scan."""
    rng = random.Random(1)
    cells = [
        Version(row, family, qualifier, rng.randbytes(rng.choice([0, 1, 8, 300])).decode("latin-1"), timestamp)
        for row in ROWS
        for family in FAMILIES
        for qualifier in ["", "\x00", "a:b", "\xff"]
        for timestamp in [2**62, 1000, 0][rng.randrange(3) :]
    ]
    return [*cells[:-1], cells[-1]._replace(value=noise(2, 3 * MIB))]


def cells_through_cellar(table: Table) -> list[Version]:
    return [
        Version(result["row"], cell["family"], cell["qualifier"], cell["value"], cell["timestamp"])
        for result in table.scan(maxVersions=MAX_I32)
        for cell in result["columnValues"]
    ]


@pytest.fixture(params=["Java's table", "Cellar's table"])
def shared(request: pytest.FixtureRequest, java: JavaClient, thrift2: Connection) -> Table:
    if request.param == "Java's table":
        return Table(thrift2, java.create(FAMILIES, SPLITS))
    return Table.create(thrift2, *({"name": name, "maxVersions": count} for name, count in FAMILIES.items()))


def test_what_java_writes_cellar_reads(java: JavaClient, shared: Table) -> None:
    cells = awkward_cells()
    java.put(shared.name, cells)
    assert cells_through_cellar(shared) == cells
    java.flush(shared.name)
    assert [result["row"] for result in shared.scan(reversed=True)] == ROWS[::-1]
    for row in ROWS:
        assert shared.versions(row) == [
            (f"{c.family}:{c.qualifier}", c.value, c.timestamp) for c in cells if c.row == row
        ]


def test_what_cellar_writes_java_reads(java: JavaClient, shared: Table) -> None:
    cells = awkward_cells()
    puts = [
        {"row": cell.row, "columnValues": [{name: part for name, part in cell._asdict().items() if name != "row"}]}
        for cell in cells
    ]
    shared.connection.putMultiple(table=shared.name, tputs=puts)
    assert java.scan(shared.name) == cells


def test_each_sees_the_others_deletes(java: JavaClient, shared: Table) -> None:
    java.put(shared.name, [Version(row, "f", "a", "v", 10) for row in "abc"])
    java.delete(shared.name, "a")
    shared.delete("b")
    assert java.scan(shared.name) == cells_through_cellar(shared) == [Version("c", "f", "a", "v", 10)]


def test_cellars_writes_are_dated_by_the_clock(java: JavaClient, shared: Table) -> None:
    start = now_ms()
    shared.put("r", {"f:a": "v"})
    [cell] = java.scan(shared.name)
    assert start <= cell.timestamp <= now_ms()


def test_both_add_to_one_counter(java: JavaClient, shared: Table) -> None:
    for total in range(0, 300, 6):
        assert java.increment(shared.name, "r", "f:n", 1) == total + 1
        assert shared.increment("r", "f:n", 2) == total + 3
        assert shared.increment_within("r", "f:n", 3, minimum=0) == (True, total + 6)


def test_tokens_need_a_family_that_only_java_sees(java: JavaClient, shared: Table, server: Server) -> None:
    thrift2, attributes = shared.connection, token()
    assert thrift2.cellarTakesTokens(table=shared.name) is False
    with refused("TIOError", "cellar tokens enable"):
        shared.increment("r", "f:n", attributes=attributes)
    assert java.scan(shared.name) == []

    server.enable_tokens(shared.name)
    assert thrift2.cellarTakesTokens(table=shared.name) is True
    assert [shared.increment("r", "f:n", attributes=attributes) for _ in range(2)] == [1, 1]
    [hidden] = {cell.family for cell in java.scan(shared.name)} - set(FAMILIES)
    assert [family["name"] for family in thrift2.getTableDescriptor(table=shared.table_name)["columns"]] == ["f", "g"]
    assert shared.contents() == {"r": {"f:n": pack(1)}}
    with refused("TIOError"):
        shared.scan(columns=[column(hidden)])

    shared.delete("r")
    assert shared.scan() == shared.scan(filterString="FirstKeyOnlyFilter()") == []
    assert thrift2.exists(table=shared.name, tget={"row": "r"}) is False
