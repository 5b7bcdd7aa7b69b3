"""getRowOrBefore, which HBase served from 0.94 to 1.6."""

import pytest

from support.client import Connection, Table, refused


@pytest.mark.parametrize(
    ("row", "values"),
    [("a", []), ("b", ["b1", "b2"]), ("c", ["b1", "b2"]), ("d", ["d"]), ("e", ["d"]), ("f", ["d"]), ("\xff", ["d"])],
)
def test_get_row_or_before_finds_the_last_row_with_cells_in_the_family(
    thrift1: Connection, table: Table, row: str, values: list[str]
) -> None:
    rows = {"b": {"f:1": "b1", "f:2": "b2", "g:1": "x"}, "d": {"f:1": "d"}, "e": {"g:1": "x"}, "f": {"f:1": "x"}}
    table.put_rows(rows, timestamp=10)
    table.delete("f")
    cells = thrift1.getRowOrBefore(tableName=table.name, row=row, family="f")
    assert cells == [{"value": value, "timestamp": 10} for value in values]


def test_get_row_or_before_needs_a_known_family(thrift1: Connection, table: Table) -> None:
    with refused("IOError", "NoSuchColumnFamilyException"):
        thrift1.getRowOrBefore(tableName=table.name, row="r", family="z")
