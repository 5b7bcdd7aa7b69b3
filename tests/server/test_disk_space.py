"""Dead data gives its disk space back, without a restart."""

from collections.abc import Callable

import pytest

from support.client import Connection, Table, noise, open_table
from support.process import Launch
from support.waiting import now_ms, wait_until

ROWS, VALUE_SIZE = 480, 100_000
LOADED = ROWS * VALUE_SIZE


def drop_table(table: Table, _: Connection) -> None:
    table.drop()


def truncate_table(table: Table, _: Connection) -> None:
    table.truncate()


def drop_family(table: Table, _: Connection) -> None:
    table.connection.deleteColumnFamily(tableName=table.table_name, column="f")


def delete_rows(table: Table, thrift1: Connection) -> None:
    table.connection.deleteMultiple(table=table.name, tdeletes=[{"row": str(number)} for number in range(ROWS)])
    thrift1.majorCompact(tableNameOrRegionName=table.name)


def expire_cells(table: Table, thrift1: Connection) -> None:
    table.alter("f", timeToLive=60)
    thrift1.compact(tableNameOrRegionName=table.name)


def keep_fewer_versions(table: Table, thrift1: Connection) -> None:
    table.put_rows({str(number): {"f:a": "small"} for number in range(ROWS)})
    table.alter("f", maxVersions=1)
    thrift1.compact(tableNameOrRegionName=table.name)


def load(table: Table, value: Callable[[int], str]) -> None:
    an_hour_ago = now_ms() - 3_600_000
    for start in range(0, ROWS, 40):
        table.put_rows({str(n): {"f:a": value(n)} for n in range(start, start + 40)}, timestamp=an_hour_ago)


@pytest.mark.parametrize(
    "discard", [drop_table, truncate_table, drop_family, delete_rows, expire_cells, keep_fewer_versions]
)
def test_space_returns(launch: Launch, discard: Callable[[Table, Connection], None]) -> None:
    server = launch("--memory", "128MiB")
    with open_table(server.address) as bystander, Connection(1, server.address) as thrift1:
        bystander.put("r", {"f:a": "1"})
        table = Table.create(bystander.connection, {"name": "f", "maxVersions": 2}, {"name": "g"})
        load(table, lambda number: noise(number, VALUE_SIZE))
        assert server.disk_usage() > LOADED
        discard(table, thrift1)
        wait_until(lambda: server.disk_usage() < LOADED / 4, "the space to return")
        assert bystander.contents() == {"r": {"f:a": "1"}}


def test_data_is_compressed_whatever_the_family_says(launch: Launch) -> None:
    server = launch("--memory", "128MiB")
    with Connection(2, server.address) as thrift2, Connection(1, server.address) as thrift1:
        table = Table.create(thrift2, {"name": "f", "compressionType": "NONE"})
        load(table, lambda number: f"{number:010}" * (VALUE_SIZE // 10))
        thrift1.compact(tableNameOrRegionName=table.name)
        wait_until(lambda: server.disk_usage() < LOADED / 4, "the table to shrink")
        assert table.get("7") == {"f:a": "0000000007" * (VALUE_SIZE // 10)}
