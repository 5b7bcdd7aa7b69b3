"""Rows with many columns or versions behave as small ones do, however the store lays them out."""

import random

import pytest

from support.client import Connection, Table, cells_of, column, open_table, pack
from support.process import Launch

WIDTH = 10_000


@pytest.fixture
def wide(table: Table) -> dict[str, str]:
    """Fills the row `wide`, between two small rows, in random order. Returns its values in column order."""
    values = {f"f:{number:05}": f"value {number}" for number in range(WIDTH)} | {"g:a": "last"}
    shuffled = random.Random(7).sample(list(values), len(values))
    for start in range(0, len(shuffled), 500):
        table.put("wide", {name: values[name] for name in shuffled[start : start + 500]})
    table.put_rows({"a": {"f:a": "1"}, "z": {"f:a": "1"}})
    return values


def test_reading_parts_of_a_wide_row(table: Table, wide: dict[str, str]) -> None:
    names = list(wide)
    assert [(name, value) for name, value, _ in table.versions("wide")] == list(wide.items())
    assert table.get("wide", names[0], names[7777], "f:absent") == {
        name: wide[name] for name in (names[0], names[7777])
    }
    assert table.get("wide", "g") == {"g:a": "last"}
    assert sorted(table.get("wide", "f", storeOffset=5000, storeLimit=3)) == names[5000:5003]


@pytest.mark.parametrize("backward", [False, True])
def test_scanning_a_wide_row_in_pieces(table: Table, wide: dict[str, str], backward: bool) -> None:
    scanner = table.open_scanner(batchSize=999, reversed=backward)
    results = []
    while batch := table.fetch(scanner, 3):
        results += batch
    first, *pieces, last = results
    assert (first["row"], last["row"]) == (("z", "a") if backward else ("a", "z"))
    assert [piece["partial"] for piece in pieces] == [True] * 10 + [False]
    assert [name for piece in pieces for name, _, _ in cells_of(piece)] == list(wide)


def test_changing_a_wide_row(table: Table, wide: dict[str, str]) -> None:
    assert table.check_and_put("wide", "f:04000", "value 4000", "checked")
    assert table.increment("wide", "f:04000n", 5) == 5
    assert table.append("wide", "f:09999", "!") == "value 9999!"
    deleted = list(wide)[1000:3000]
    table.delete("wide", *deleted)
    expected = wide | {"f:04000": "checked", "f:04000n": pack(5), "f:09999": "value 9999!"}
    assert table.get("wide") == {name: expected[name] for name in expected.keys() - deleted}


@pytest.mark.usefixtures("wide")
def test_emptying_a_wide_row(table: Table) -> None:
    table.delete("wide", "f", deleteType="DELETE_FAMILY")
    table.put("wide", {"f:05000": "new"})
    table.put("wide", {"f:05001": "hidden"}, timestamp=10)
    assert table.get("wide") == {"f:05000": "new", "g:a": "last"}
    table.delete("wide")
    assert list(table.contents()) == ["a", "z"]


def test_a_column_with_thousands_of_versions(thrift2: Connection) -> None:
    table = Table.create(thrift2, {"name": "f", "maxVersions": 4000})
    stamps = random.Random(8).sample(range(1, 5001), 5000)
    for start in range(0, len(stamps), 250):
        cells = [column("f:a") | {"value": str(stamp), "timestamp": stamp} for stamp in stamps[start : start + 250]]
        thrift2.put(table=table.name, tput={"row": "r", "columnValues": cells})
    assert table.versions("r") == [("f:a", str(stamp), stamp) for stamp in range(5000, 1000, -1)]
    assert table.get("r", timestamp=2500) == {"f:a": "2500"}
    table.delete("r", "f:a", deleteType="DELETE_COLUMN")
    table.delete("r", "f:a", timestamp=4997)
    assert [stamp for _, _, stamp in table.versions("r")] == [4999, 4998]


def test_rows_that_grow_and_shrink_match_a_dictionary_across_restarts(launch: Launch) -> None:
    server = launch()
    choose = random.Random(9)
    names = [f"{family}:{number}" for family in "fg" for number in range(400)]
    expected: dict[str, dict[str, str]] = {row: {} for row in "abc"}
    with open_table(server.address) as created:
        name = created.name
    for _ in range(3):
        with open_table(server.address, name) as table, Connection(1, server.address) as thrift1:
            for step in range(150):
                row, action = choose.choice("abc"), choose.random()
                chosen = choose.sample(names, choose.choice([1, 10, 200]))
                if action < 0.6:
                    values = dict.fromkeys(chosen, str(step) * choose.choice([0, 1, 100]))
                    table.put(row, values)
                    expected[row] |= values
                elif action < 0.9:
                    table.delete(row, *chosen)
                    expected[row] = {key: expected[row][key] for key in expected[row].keys() - chosen}
                elif action < 0.96:
                    table.delete(row)
                    expected[row] = {}
                else:
                    thrift1.majorCompact(tableNameOrRegionName=name)
                assert table.get(row, *chosen) == {key: expected[row][key] for key in expected[row].keys() & chosen}
            assert table.contents() == {row: values for row, values in expected.items() if values}
        server.restart()
