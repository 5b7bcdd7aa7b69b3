"""Filters in the calls, and at the sizes, that the recordings leave out."""

import pytest

from support.client import Connection, Table, noise, open_table, refused, values_of
from support.process import Launch

MIB = 2**20


def field(number: int, content: str) -> str:
    """A protobuf field of under 16 KiB."""
    return f"{number << 3 | 2:c}{len(content) & 127 | 128:c}{len(content) >> 7:c}{content}"


def serialized(name: str, message: str = "") -> str:
    return field(1, f"org.apache.hadoop.hbase.filter.{name}") + field(2, message)


def test_thrift1_scanners_filter(thrift1: Connection, table: Table) -> None:
    table.put_rows({row: {"f:a": "1", "g:b": "2"} for row in ("a1", "a2", "b1")})
    scan = {"filterString": "PrefixFilter('a') AND ValueFilter(=, 'binary:2')", "reversed": True}
    rows = thrift1.scannerGetList(id=thrift1.scannerOpenWithScan(tableName=table.name, scan=scan), nbRows=10)
    assert [(row["row"], list(row["columns"])) for row in rows] == [("a2", ["g:b"]), ("a1", ["g:b"])]


def test_a_page_is_counted_across_fetches(table: Table) -> None:
    table.put_rows({row: {"f:a": row} for row in "abcdefg"})
    scanner = table.open_scanner(filterString="PageFilter(3) AND ValueFilter(!=, 'binary:b')")
    assert [[result["row"] for result in table.fetch(scanner, 2)] for _ in range(3)] == [["a", "c"], ["d"], []]


def test_each_get_has_its_own_filter_and_state(thrift2: Connection, table: Table) -> None:
    table.put("r", {"f:a": "1", "f:b": "2"})
    page, second = {"filterString": "PageFilter(1)"}, {"filterString": "ColumnPrefixFilter('b')"}
    fields = [page, page, second, {}, second, second | {"filterBytes": serialized("FirstKeyOnlyFilter")}]
    results = thrift2.getMultiple(table=table.name, tgets=[{"row": "r", **each} for each in fields])
    assert ["".join(sorted(values_of(result).values())) for result in results] == ["12", "12", "2", "12", "2", "1"]


def test_store_limits_count_what_the_filter_keeps(table: Table) -> None:
    table.put("r", {"f:a": "no", "f:b": "1", "f:c": "2", "f:d": "3", "g:a": "4", "g:b": "5", "g:c": "6"})
    kept = "ValueFilter(!=, 'binary:no') AND ColumnCountGetFilter(4)"
    assert table.get("r", filterString=kept, storeOffset=1, storeLimit=1) == {"f:c": "2"}


def test_a_batch_size_is_refused_with_a_filter_on_whole_rows(table: Table) -> None:
    with refused("TIOError", "batch size"):
        table.open_scanner(filterString="KeyOnlyFilter() OR SKIP KeyOnlyFilter()", batchSize=2)


def test_bad_serialized_filters_are_refused(table: Table) -> None:
    nested = serialized("FirstKeyOnlyFilter")
    for _ in range(101):
        nested = serialized("SkipFilter", field(1, nested))
    for message, mention in [
        (nested, "deep"),
        ("", "no filter named"),
        (field(1, "com.example.PrefixFilter"), "com.example.PrefixFilter"),
        (serialized("PrefixFilter", "\xff"), "well-formed"),
        (serialized("RowFilter"), "operator"),
        (serialized("PageFilter"), "page size"),
    ]:
        with refused("TIOError", mention):
            table.scan(filterBytes=message)


def test_the_filters_of_one_call_share_a_limit(thrift2: Connection, table: Table) -> None:
    gets = [{"row": "r", "filterString": f"DependentColumnFilter('f', '{number}')"} for number in range(1000)]
    with refused("TIOError", "send fewer"):
        thrift2.existsAll(table=table.name, tgets=gets)
    assert not any(thrift2.existsAll(table=table.name, tgets=gets[:1] * 1000))


@pytest.mark.embedded_only("a gateway refuses so large a row")
def test_filters_on_whole_rows_do_not_hold_the_row(launch: Launch) -> None:
    server = launch("--memory", "128MiB")
    with open_table(server.address) as table:
        value = noise(1, MIB // 8)
        for batch in range(128):
            table.put("r", {f"f:{batch:03}{number}": value for number in range(10)}, timestamp=1)
        table.put("r", {"g:last": "yes"}, timestamp=1)
        before = server.peak_memory()
        kept = (
            "SingleColumnValueFilter('g', 'last', =, 'binary:yes') AND DependentColumnFilter('g', 'last', true) "
            "AND SKIP ValueFilter(!=, 'binary:no') AND KeyOnlyFilter()"
        )
        assert len(table.get("r", filterString=kept)) == 1280
        assert server.peak_memory() - before < 80 * MIB
