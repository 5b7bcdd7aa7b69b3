"""Reads that find a file missing from the kernel's cache move to the pool, and lose nothing on the way."""

import os
import time

from support.client import Connection, noise, open_table
from support.process import MIB, Launch, Server
from support.waiting import wait_until

ROWS, VALUE_SIZE = 800, 100_000


def has_settled(server: Server) -> bool:
    before = set(server.data.rglob("*.sst"))
    time.sleep(1)
    return len(before) > 1 and before == set(server.data.rglob("*.sst"))


def test_scans_cross_into_a_file_that_is_not_cached(launch: Launch) -> None:
    server = launch()
    keys = [f"{number:04}" for number in range(ROWS)]
    with open_table(server.address) as table, Connection(1, server.address) as thrift1:
        for start in range(0, ROWS, 50):
            table.put_rows({key: {"f:a": noise(int(key), VALUE_SIZE)} for key in keys[start : start + 50]})
        thrift1.compact(tableNameOrRegionName=table.name)
        wait_until(lambda: has_settled(server), "the table to be compacted into several files")
    server.restart()
    for path in server.data.rglob("*.sst"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 4 * MIB, os.POSIX_FADV_DONTNEED)
    with open_table(server.address, table.name) as table:
        for number, key in enumerate(keys):
            rows = table.scan(startRow=key, limit=2)
            assert [row["row"] for row in rows] == keys[number : number + 2]
