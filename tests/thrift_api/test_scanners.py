"""Scanners: what they return, what they see, and how long they live."""

import itertools
import random
import time
from collections.abc import Callable

import pytest

from support.client import Connection, Table, cells_of, noise, open_table, refused, time_range, values_of
from support.process import Launch, Server
from support.waiting import in_parallel


def numbered_rows(count: int, value: str = "1") -> dict[str, dict[str, str]]:
    return {f"{number:05}": {"f:a": value} for number in range(count)}


def test_a_billion_rows_of_a_ten_row_table_are_ten(thrift1: Connection, thrift2: Connection, table: Table) -> None:
    table.put_rows(numbered_rows(10))
    billion = 10**9
    assert len(thrift2.getScannerResults(table=table.name, tscan={"caching": billion}, numRows=billion)) == 10
    assert len(table.fetch(table.open_scanner(caching=billion), billion)) == 10
    scanner = thrift1.scannerOpenWithScan(tableName=table.name, scan={"caching": billion})
    assert len(thrift1.scannerGetList(id=scanner, nbRows=billion)) == 10


def test_absent_thrift1_bounds_mean_the_whole_table(thrift1: Connection, table: Table) -> None:
    table.put_rows(numbered_rows(3))
    for scanner in (thrift1.scannerOpen(tableName=table.name), thrift1.scannerOpenWithScan(tableName=table.name)):
        assert [result["row"] for result in thrift1.scannerGetList(id=scanner, nbRows=10)] == list(numbered_rows(3))


def test_a_batch_is_short_only_at_the_end(thrift2: Connection, table: Table) -> None:
    rows = numbered_rows(3000, noise(1, 4000))
    table.put_rows(rows)
    thrift2.deleteMultiple(table=table.name, tdeletes=[{"row": row} for row in list(rows)[100:1100]])
    scanner = table.open_scanner(caching=7)
    assert [len(table.fetch(scanner, 900)) for _ in range(4)] == [900, 900, 200, 0]


def test_random_bounds_select_what_sorting_the_keys_would(table: Table) -> None:
    # Zero and FF bytes, and keys that are prefixes of others, are where key encodings go wrong.
    keys = ["".join(key) for length in (1, 2, 3) for key in itertools.product("\x00\x01a\xff", repeat=length)]
    choose = random.Random(5)
    stored = sorted(choose.sample(keys, 50))
    table.put_rows({key: {"f:\x00": key, "g:": key} for key in stored})
    for _ in range(300):
        start, stop = choose.choices(["", *keys], weights=[10] + [1] * len(keys), k=2)
        backward = choose.random() < 0.5
        if start and start == stop:
            expected = [key for key in stored if key == start]
        elif backward:
            expected = [key for key in reversed(stored) if key > stop and (not start or key <= start)]
        else:
            expected = [key for key in stored if key >= start and (not stop or key < stop)]
        scanner = table.open_scanner(startRow=start, stopRow=stop, reversed=backward)
        results = []
        while batch := table.fetch(scanner, choose.randint(1, 20)):
            results += batch
        found = [(result["row"], values_of(result)) for result in results]
        assert found == [(key, {"f:\x00": key, "g:": key}) for key in expected], (start, stop, backward)


@pytest.mark.parametrize("mode", ["buffered-binary", "framed-binary"])
def test_a_family_time_range_replaces_the_scans_own(server: Server, mode: str) -> None:
    with Connection(2, server.address, mode) as connection:
        table = Table.create(connection, *({"name": name, "maxVersions": 3} for name in "fgh"))
        for stamp in (10, 20, 30):
            table.put("r", dict.fromkeys(("f:a", "g:a", "h:a"), "v"), timestamp=stamp)
        ranges = {"f": time_range(0, 20), "g": time_range(20, 31)}
        [result] = table.scan(maxVersions=3, timeRange=time_range(20, 30), colFamTimeRangeMap=ranges)
    assert cells_of(result) == [("f:a", "v", 10), ("g:a", "v", 30), ("g:a", "v", 20), ("h:a", "v", 20)]


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.embedded_only("HBase has no snapshot of a table")
def test_a_scanner_keeps_its_snapshot_through_compaction(thrift1: Connection, table: Table, backward: bool) -> None:
    rows = numbered_rows(200)
    table.put_rows(rows)
    scanner = table.open_scanner(reversed=backward)
    table.put_rows(numbered_rows(300, "changed"))
    table.delete("00100")
    thrift1.majorCompact(tableNameOrRegionName=table.name)
    results = []
    while batch := table.fetch(scanner, 10):
        results += batch
        time.sleep(0.02)  # Gives the background compaction a chance to overtake the scanner.
    assert [(result["row"], values_of(result)) for result in results] == sorted(rows.items(), reverse=backward)


@pytest.mark.parametrize("change", [Table.disable, Table.truncate, Table.drop])
@pytest.mark.embedded_only("a gateway reads ahead, and resumes in a truncated table")
def test_a_scanner_keeps_failing_once_its_table_is_gone(table: Table, change: Callable[[Table], None]) -> None:
    table.put_rows(numbered_rows(5))
    scanner = table.open_scanner()
    assert len(table.fetch(scanner, 1)) == 1
    change(table)
    for _ in range(2):
        with refused("TIOError", table.name):
            table.fetch(scanner, 1)


def test_clients_that_share_a_scanner_get_each_row_once(server: Server, table: Table) -> None:
    rows = numbered_rows(1000)
    table.put_rows(rows)
    scanner = table.open_scanner()

    def drain(_: int) -> list[str]:
        seen = []
        with open_table(server.address, table.name) as own:
            while batch := own.fetch(scanner, 7):
                seen += [result["row"] for result in batch]
        return seen

    assert sorted(itertools.chain(*in_parallel(4, drain))) == list(rows)


def test_only_an_idle_scanner_expires_and_that_is_an_error(launch: Launch) -> None:
    server = launch("--scanner-timeout", "2")
    with open_table(server.address) as table, Connection(1, server.address) as thrift1:
        table.put_rows(numbered_rows(50))
        idle1, idle2, busy = thrift1.scannerOpen(tableName=table.name), table.open_scanner(), table.open_scanner()
        for _ in range(40):
            assert len(table.fetch(busy, 1)) == 1
            time.sleep(0.1)
        with refused("IllegalArgument", "scanner ID is invalid"):
            thrift1.scannerGetList(id=idle1, nbRows=1)
        with refused("TIllegalArgument", "Invalid scanner Id"):
            table.fetch(idle2, 1)


def test_scanner_ids_follow_no_pattern(launch: Launch) -> None:
    ids = []
    for server in (launch(), launch()):
        with open_table(server.address) as table:
            ids += [table.open_scanner() for _ in range(100)]
    assert max(ids) - min(ids) > 2**29
    # A counter, a stride or a fixed seed would repeat about half of the steps or more.
    assert len({second - first for first, second in itertools.pairwise(ids)}) > 190
