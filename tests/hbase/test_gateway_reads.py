"""What only a gateway has to get right when it reads."""

import pytest

from support.client import Connection, Table, noise, open_table, refused, token, values_of
from support.java_client import JavaClient
from support.process import Launch
from support.riak_pb import delimited
from support.waiting import wait_until

MIB = 1 << 20


@pytest.mark.parametrize(
    "seeking",
    [
        "ColumnPrefixFilter('a')",
        "ColumnRangeFilter('a', true, 'b', true)",
        "ColumnPrefixFilter('a') OR ColumnPrefixFilter('x')",
    ],
)
def test_a_filter_that_seeks_shows_no_deleted_cell(table: Table, seeking: str) -> None:
    table.put("r", {"f:ab": "deleted"}, timestamp=5)
    table.delete("r", timestamp=7)
    table.put("r", {"f:": "1", "f:ac": "2"}, timestamp=9)
    assert table.get("r", filterString=seeking) == {"f:ac": "2"}


def test_a_row_of_large_cells_is_streamed_but_not_filtered(launch_without_slack: Launch) -> None:
    server = launch_without_slack("--memory", "128MiB")
    value = noise(1, MIB)
    with open_table(server.address) as table:
        for number in range(64):
            table.put("large", {f"f:{number:02}": value})
        table.put("small", {"f:a": "1"})
        before = server.peak_memory()
        gets = [{"row": row} for row in ("small", "large", "missing")]
        results = table.connection.getMultiple(table=table.name, tgets=gets)
        assert [len(result["columnValues"]) for result in results] == [1, 64, 0]
        assert server.peak_memory() - before < 40 * MIB
        with refused("TIOError", "'large'", "--memory"):
            table.get("large", filterString="SKIP ValueFilter(!=, 'binary:no')")
        with refused("TIOError", "--memory"):
            table.scan(filterString="SingleColumnValueFilter('f', '00', !=, 'binary:no')")


def test_large_rows_that_follow_small_ones_are_not_all_held(launch_without_slack: Launch) -> None:
    server = launch_without_slack("--memory", "128MiB")
    value = noise(1, MIB)
    with open_table(server.address) as table:
        table.put("large", {"f:a": value})
        table.connection.getMultiple(table=table.name, tgets=[{"row": "missing"}] * 200)
        before = server.peak_memory()
        rows = ["large", "missing"] * 90
        results = table.connection.getMultiple(table=table.name, tgets=[{"row": row} for row in rows])
        assert [values_of(result) == {"f:a": value} for result in results] == [row == "large" for row in rows]
        assert server.peak_memory() - before < 60 * MIB


def test_a_column_test_that_nothing_passes_is_no_failure(table: Table) -> None:
    def named(name: bytes, message: bytes) -> bytes:
        return delimited(1, b"org.apache.hadoop.hbase.filter." + name) + delimited(2, message)

    comparator = named(b"BinaryComparator", delimited(1, delimited(1, b"1")))
    no_op, newest_only = b"\x18\x06", b"\x30\x01"
    test = delimited(1, b"f") + delimited(2, b"a") + no_op + delimited(4, comparator) + newest_only
    table.put_rows({"with": {"f:a": "1"}, "without": {"f:b": "1"}})
    found = table.scan(filterBytes=named(b"SingleColumnValueFilter", test).decode("latin-1"))
    assert [result["row"] for result in found] == ["without"]


def test_a_filters_bound_may_be_longer_than_any_row(table: Table) -> None:
    table.put_rows({row: {"f:a": "1"} for row in "ac"})
    bound = "b" * 40_000
    for is_reversed in (False, True):
        for operator, row in {"<": "a", ">": "c"}.items():
            found = table.scan(filterString=f"RowFilter({operator}, 'binary:{bound}')", reversed=is_reversed)
            assert [result["row"] for result in found] == [row]
    assert table.scan(filterString=f"PrefixFilter('{bound}')") == []


def test_a_row_of_many_cells_is_read_whole(table: Table) -> None:
    cells = {f"f:{number:05}": "v" for number in range(20_000)}
    table.put("r", cells)
    assert table.get("r") == cells
    assert len(table.get("r", storeOffset=1, storeLimit=17_000)) == 17_000


@pytest.mark.parametrize("is_reversed", [False, True])
def test_idle_scanners_give_up_what_they_read_ahead(launch_without_slack: Launch, is_reversed: bool) -> None:
    server = launch_without_slack("--memory", "128MiB")
    rows = [f"{number:02}" for number in range(24)]
    with open_table(server.address) as table:
        table.put_rows({row: {"f:a": noise(1, MIB // 16)} for row in rows})
        before = server.peak_memory()
        scanners = [table.open_scanner(reversed=is_reversed) for _ in range(100)]
        # The third page has 16 rows, so these would hold 100 MiB.
        seen = [[table.fetch(scanner, 1)[0]["row"] for _ in range(6)] for scanner in scanners]
        assert server.peak_memory() - before < 60 * MIB
        for scanner, first in list(zip(scanners, seen, strict=True))[::11]:
            assert first + [result["row"] for result in table.fetch(scanner, 100)] == sorted(rows, reverse=is_reversed)


@pytest.mark.usefixtures("token_tables")
def test_rows_that_hold_only_tokens_are_not_seen(thrift2: Connection, launch: Launch) -> None:
    table = Table.create(thrift2)
    for row in "abcd":
        table.put(row, {"f:a": row}, attributes=token())
    for row in "abc":
        table.delete(row, attributes=token())
    # A new gateway does not know yet that the table has them.
    with open_table(launch().address, table.name) as fresh:
        assert [result["row"] for result in fresh.scan(limit=1)] == ["d"]
        assert [fresh.get(row) for row in "ad"] == [{}, {"f:a": "d"}]
        assert fresh.connection.existsAll(table=table.name, tgets=[{"row": "a"}, {"row": "d"}]) == [False, True]
        assert fresh.get("d", filterString="FirstKeyOnlyFilter()") == {"f:a": "d"}
        with refused("TIOError", "NoSuchColumnFamily"):
            fresh.get("d", "_cellar")
        with refused("TIOError", "NoSuchColumnFamily"):
            fresh.put("d", {"_cellar:a": "1"})


def test_a_major_compaction_forgets_deletes(table: Table, thrift1: Connection, java: JavaClient) -> None:
    table.delete("r", timestamp=20)
    java.flush(table.name)

    def takes_an_older_put() -> bool:
        thrift1.majorCompact(tableNameOrRegionName=table.name)
        table.put("r", {"f:a": "1"}, timestamp=10)
        return table.get("r") == {"f:a": "1"}

    wait_until(takes_an_older_put, "the delete to be forgotten")
