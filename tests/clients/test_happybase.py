"""An unmodified happybase."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import happybase
import Hbase_thrift
import pytest

from support.client import unique_name
from support.process import HOST, Server
from support.waiting import PATIENCE_SECONDS, in_parallel

FAMILIES: dict[str, Any] = {"f": {"max_versions": 3}, "g": None}


def options_for(server: Server, **options: str) -> dict[str, Any]:
    return {
        "host": HOST,
        "port": server.port,
        "timeout": PATIENCE_SECONDS * 1000,
        "table_prefix": unique_name(),
        **options,
    }


@pytest.fixture(params=["buffered-binary", "buffered-compact", "framed-binary", "framed-compact"])
def connection(server: Server, request: pytest.FixtureRequest) -> Iterator[Any]:
    transport, protocol = request.param.split("-")
    with closing(happybase.Connection(**options_for(server, transport=transport, protocol=protocol))) as opened:
        opened.create_table("t", FAMILIES)
        yield opened


@pytest.fixture
def table(connection: Any) -> Any:
    return connection.table("t")


def fill(table: Any, count: int) -> list[bytes]:
    rows = [b"row%04d" % number for number in range(count)]
    with table.batch(timestamp=10, batch_size=100) as batch:
        for row in rows:
            batch.put(row, {b"f:a": row, b"g:a": b"\x00\xff"})
    return rows


def keys(results: Any) -> list[bytes]:
    return [row for row, _ in results]


def test_table_administration(connection: Any, table: Any) -> None:
    assert connection.tables() == [b"t"]
    assert {name: family["max_versions"] for name, family in table.families().items()} == {b"f": 3, b"g": 3}
    assert [(region["start_key"], region["end_key"]) for region in table.regions()] == [(b"", b"")]
    connection.compact_table("t")
    connection.compact_table("t", major=True)
    connection.disable_table("t")
    assert not connection.is_table_enabled("t")
    connection.enable_table("t")
    connection.delete_table("t", disable=True)
    assert connection.tables() == []


def test_rows_and_versions(table: Any) -> None:
    for stamp in (10, 20, 30, 40):
        table.put(b"r", {b"f:a": b"v%d" % stamp}, timestamp=stamp)
    table.put(b"r", {b"g:\xff": b"\x00"}, wal=False)
    assert table.row(b"r") == {b"f:a": b"v40", b"g:\xff": b"\x00"}
    assert table.row(b"r", columns=[b"f"], timestamp=40, include_timestamp=True) == {b"f:a": (b"v30", 30)}
    assert table.cells(b"r", b"f:a") == [b"v40", b"v30", b"v20"]
    assert table.rows([b"missing", b"r"], timestamp=21) == [(b"r", {b"f:a": b"v20"})]


def test_deletes(table: Any) -> None:
    table.put(b"r", {b"f:a": b"1", b"f:b": b"2", b"g:a": b"3"})
    table.delete(b"r", columns=[b"f:a"])
    assert table.row(b"r") == {b"f:b": b"2", b"g:a": b"3"}
    with table.batch() as batch:
        batch.delete(b"r")
        batch.put(b"r", {b"f:c": b"4"})
    assert table.row(b"r") == {b"f:c": b"4"}


def test_counters(table: Any) -> None:
    assert table.counter_get(b"r", b"f:n") == 0
    assert table.counter_inc(b"r", b"f:n", 2**40) == 2**40
    table.counter_set(b"r", b"f:n", 5)
    assert table.counter_dec(b"r", b"f:n", 7) == -2


def test_scans(table: Any) -> None:
    rows = fill(table, 1200)
    assert list(table.scan()) == [(row, {b"f:a": row, b"g:a": b"\x00\xff"}) for row in rows]
    assert keys(table.scan(row_prefix=b"row001", batch_size=3)) == rows[10:20]
    assert keys(table.scan(row_start=rows[20], reverse=True, limit=5)) == rows[20:15:-1]
    assert keys(table.scan(row_stop=rows[1], scan_batching=1)) == [rows[0], rows[0]]
    assert [list(cells) for _, cells in table.scan(limit=1, sorted_columns=True)] == [[b"f:a", b"g:a"]]


def test_errors_arrive_as_the_declared_exceptions(connection: Any, table: Any) -> None:
    with pytest.raises(Hbase_thrift.AlreadyExists):
        connection.create_table("t", FAMILIES)
    with pytest.raises(Hbase_thrift.IOError, match="TableNotFoundException"):
        list(connection.table("missing").scan())
    with pytest.raises(Hbase_thrift.IllegalArgument):
        table.put(b"r", {b"f": b"no qualifier"})
    assert table.row(b"r") == {}


@pytest.mark.parametrize("compat", happybase.connection.COMPAT_MODES)
def test_scans_in_each_compatibility_mode(server: Server, compat: str) -> None:
    with closing(happybase.Connection(**options_for(server, compat=compat))) as connection:
        connection.create_table("t", FAMILIES)
        table = connection.table("t")
        rows = fill(table, 20)
        assert keys(table.scan()) == rows
        assert keys(table.scan(timestamp=10)) == []
        assert keys(table.scan(row_start=rows[5], row_stop=rows[9])) == rows[5:9]
        assert list(table.scan(row_stop=rows[1], columns=[b"f"], timestamp=11)) == [(rows[0], {b"f:a": rows[0]})]


def test_threads_share_a_connection_pool(server: Server) -> None:
    pool = happybase.ConnectionPool(size=3, **options_for(server))
    with pool.connection() as connection:
        connection.create_table("t", FAMILIES)

    def count(_: int) -> int:
        with pool.connection() as borrowed:
            return int(borrowed.table("t").counter_inc(b"r", b"f:n"))

    assert sorted(in_parallel(20, count)) == list(range(1, 21))
