"""Scanners that are held by id."""

import json
import signal
import time

import pytest

from support.client import Connection, Table
from support.process import Server
from support.raw import RawConnection, http_head
from support.rest import Cell, Rest, b64

CELLS = [(b"row%d" % row, b"f:%04d" % n, b"v" * 500) for row, size in enumerate([1, 3000, 7, 2]) for n in range(size)]


def batches_of(rest: Rest, scanner: str) -> list[list[Cell]]:
    batches = []
    while (reply := rest.get(scanner)).status != 204:
        batches.append(reply.cells())
    return batches


@pytest.mark.parametrize("batch", [4, 1500, len(CELLS)])
def test_a_batch_is_short_only_at_the_end(rest: Rest, table: Table, batch: int) -> None:
    rest.write(table.name, *CELLS)
    expected = [CELLS[start : start + batch] for start in range(0, len(CELLS), batch)]
    assert batches_of(rest, rest.open_scanner(table.name, batch=batch)) == expected


def test_a_batch_cuts_rows_after_a_filter_has_seen_them_whole(rest: Rest, table: Table) -> None:
    table.put_rows({key: {"f:a": key, "f:b": key, "f:z": last} for key, last in zip("123", "yny", strict=True)})
    test = {"family": b64(b"f"), "qualifier": b64(b"z"), "op": "EQUAL"}
    comparator = {"type": "BinaryComparator", "value": b64(b"y")}
    wanted = json.dumps({"type": "SingleColumnValueFilter", "comparator": comparator, **test})
    batches = batches_of(rest, rest.open_scanner(table.name, batch=2, filter=wanted))
    assert [b"".join(value for _, _, value in batch) for batch in batches] == [b"11", b"y3", b"3y"]


def test_a_scanner_takes_a_limit_and_a_direction(rest: Rest, table: Table) -> None:
    table.put_rows({key: {"f:a": "", "f:b": ""} for key in "12345"})
    batches = batches_of(rest, rest.open_scanner(table.name, startRow=b64(b"4"), reversed=True, limit=2, batch=3))
    assert [b"".join(key for key, _, _ in batch) for batch in batches] == [b"443", b"3"]


def test_a_scanner_answers_only_to_its_table_and_its_whole_id(rest: Rest, thrift2: Connection, table: Table) -> None:
    table.put("r", {"f:q": "v"})
    scanner = rest.open_scanner(table.name)
    near_miss = scanner[:-1] + ("1" if scanner.endswith("0") else "0")
    other_table = scanner.replace(table.name, Table.create(thrift2).name)
    of_thrift = f"/{table.name}/scanner/{table.open_scanner():08x}"
    for path in (near_miss, other_table, of_thrift):
        rest.get(path).expect(404, "scanner")
        rest.send("DELETE", path).expect(404, "scanner")
    assert rest.get(scanner).cells() == [(b"r", b"f:q", b"v")]


def test_a_scanner_fails_if_its_reply_finds_nobody(server: Server, rest: Rest, table: Table) -> None:
    table.put("r", {"f:q": "v"})
    scanner = rest.open_scanner(table.name)
    # Stopped, so that the client has surely closed before the reply.
    server.process.send_signal(signal.SIGSTOP)
    try:
        time.sleep(0.1)
        with RawConnection(server.rest_port) as connection:
            connection.socket.sendall(http_head("Accept: application/json", method="GET", path=scanner))
    finally:
        server.process.send_signal(signal.SIGCONT)
    time.sleep(0.5)
    for _ in range(2):
        rest.get(scanner).expect(409, "open a new one")


def test_a_failed_scanner_never_looks_finished(rest: Rest, table: Table) -> None:
    for scanner in (rest.open_scanner(table.name, column=[b64(b"nope")]), rest.open_scanner("nope")):
        for _ in range(2):
            rest.get(scanner).expect(404, "'nope'")
