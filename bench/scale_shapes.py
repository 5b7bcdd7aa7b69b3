"""Shapes of data that strain a store, and the jobs done on each. Every read is checked."""

import hashlib
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bench.processes import BenchError
from bench.thrift import BOOL, I32, I64, Thrift, cell, column, number, row

SCALE = "scale"
MEMORY_BYTES = 128 << 20
TABLE = b"scale"
BATCH = 1000
CALLS = 1000
FOREVER = 2**31 - 1
GET_TIMESTAMP, SCAN_BATCH_SIZE, SCAN_REVERSED, DELETE_TYPE = 3, 8, 11, 4
ONE_VERSION = number(I32, DELETE_TYPE, 0)
MIN_VERSIONS, TIME_TO_LIVE = 11, 13
# The longest TTL, 68 years, which the versions' timestamps in 1970 are still within.
SPARING_ONE = number(I32, MIN_VERSIONS, 1) + number(I32, TIME_TO_LIVE, FOREVER - 1)


@dataclass(frozen=True)
class Job:
    name: str
    # What its cost should be in proportion to.
    units: int
    # None restarts the server.
    run: Callable[[Thrift], None] | None


def key(index: int) -> bytes:
    return b"%08d" % index


def batches(start: int, end: int) -> Iterator[range]:
    return (range(first, min(first + BATCH, end)) for first in range(start, end, BATCH))


def sample(size: int) -> list[int]:
    return random.Random(size).choices(range(size), k=CALLS)


def require(found: list[bytes], *expected: bytes) -> None:
    if found != list(expected):
        raise BenchError(f"a read gave {found!r:.200} instead of {expected!r:.200}")


def first_scans(name: str, expected: bytes, scan: bytes = b"") -> Job:
    def run(server: Thrift) -> None:
        for _ in range(CALLS):
            require(server.scan(TABLE, scan, 1), expected)

    return Job(name, CALLS, run)


def ending(size: int) -> list[Job]:
    return [Job("restart", 1, None), Job("drop", size, lambda server: server.drop(TABLE))]


def many_rows(size: int) -> list[Job]:
    """Rows of 4 KiB that do not compress, written in no order."""
    pool = random.Random(1).randbytes(MEMORY_BYTES // 16)
    order = random.Random(2).sample(range(size), size)

    def value(index: int) -> bytes:
        start = int.from_bytes(hashlib.md5(key(index)).digest()) % (len(pool) - 4096)
        return pool[start : start + 4096]

    def write(server: Thrift) -> None:
        server.create(TABLE)
        for start in range(0, size, 100):
            server.put(TABLE, [row(key(at), [cell(b"v", value(at))]) for at in order[start : start + 100]])

    def read(server: Thrift) -> None:
        for at in sample(size):
            require(server.get(TABLE, row(key(at))), value(at))

    def delete(server: Thrift) -> None:
        for at in order[:CALLS]:
            server.delete(TABLE, [row(key(at))])

    jobs = [Job("write", size, write), Job("get a row", CALLS, read), first_scans("scan the first row", value(0))]
    return [*jobs, Job("delete a row", CALLS, delete), *ending(size)]


def wide_row(size: int) -> list[Job]:
    half, first_cell = size // 2, number(I32, SCAN_BATCH_SIZE, 1)

    def write(server: Thrift) -> None:
        server.create(TABLE)
        for batch in batches(0, size):
            server.put(TABLE, [row(b"r", [cell(key(at), key(at)) for at in batch])])

    def read(server: Thrift) -> None:
        for at in sample(size):
            require(server.get(TABLE, row(b"r", [column(key(at))])), key(at))

    def overwrite(server: Thrift) -> None:
        for at in sample(size):
            server.put(TABLE, [row(b"r", [cell(key(at), key(at))])])

    def delete_columns(server: Thrift) -> None:
        for batch in batches(0, half):
            server.delete(TABLE, [row(b"r", [column(key(at)) for at in batch])])

    def delete_row(server: Thrift) -> None:
        server.delete(TABLE, [row(b"r")])
        require(server.get(TABLE, row(b"r")))

    return [
        Job("write", size, write),
        Job("get a column", CALLS, read),
        Job("put a column", CALLS, overwrite),
        first_scans("scan the first cell", key(0), first_cell),
        Job("delete half of the columns", half, delete_columns),
        first_scans("scan the first cell left", key(half), first_cell),
        Job("delete the row", size, delete_row),
        *ending(size),
    ]


def versions(size: int, kept: int = FOREVER, settings: bytes = b"") -> list[Job]:
    few = CALLS // 20
    # Whether a family with a cap still holds a version depends on how many are newer, so they have to be counted.
    # docs/limits.md states that.
    old_units = few if kept == FOREVER else few * size // 1000
    per = "" if kept == FOREVER else ", for each 1,000 versions"

    def write(server: Thrift) -> None:
        server.create(TABLE, kept, settings)
        for batch in batches(0, size):
            server.put(TABLE, [row(b"r", [cell(b"v", key(at), at + 1) for at in batch])])

    def read_newest(server: Thrift) -> None:
        for _ in range(CALLS):
            require(server.get(TABLE, row(b"r")), key(size - 1))

    def read_old(server: Thrift) -> None:
        for at in sample(size)[:few]:
            require(server.get(TABLE, row(b"r") + number(I64, GET_TIMESTAMP, at + 1)), key(at))

    def put_old(server: Thrift) -> None:
        for at in sample(size):
            server.put(TABLE, [row(b"r", [cell(b"v", key(at), at + 1)])])

    def put_new(server: Thrift) -> None:
        for at in range(size, size + CALLS):
            server.put(TABLE, [row(b"r", [cell(b"v", key(at), at + 1)])])
        require(server.get(TABLE, row(b"r")), key(size + CALLS - 1))

    def delete_old(server: Thrift) -> None:
        for at in sample(size)[:few]:
            server.delete(TABLE, [row(b"r", [column(b"v", at + 1)]) + ONE_VERSION])

    def delete_all(server: Thrift) -> None:
        server.delete(TABLE, [row(b"r", [column(b"v")])])
        require(server.get(TABLE, row(b"r")))

    return [
        Job("write", size, write),
        Job("get the newest", CALLS, read_newest),
        Job(f"get an old one{per}", old_units, read_old),
        first_scans("scan the first row", key(size - 1)),
        Job("put an old one", CALLS, put_old),
        Job("put a new one", CALLS, put_new),
        Job(f"delete an old one{per}", old_units, delete_old),
        Job("delete all", size, delete_all),
        *ending(size),
    ]


def queue(size: int, has_open_scanner: bool = False) -> list[Job]:
    """Its consumer looks for the head from the table's start each time."""
    scanners = []

    def write(server: Thrift) -> None:
        server.create(TABLE)
        for batch in batches(0, size + 1):
            server.put(TABLE, [row(key(at), [cell(b"v", key(at))]) for at in batch])
        if has_open_scanner:
            scanners.append(server.open_scanner(TABLE))

    def consume(server: Thrift) -> None:
        for batch in batches(0, size):
            require(server.scan(TABLE, b"", 1), key(batch[0]))
            server.delete(TABLE, [row(key(at)) for at in batch])
        # Scans of the head are what has the last deletes flushed and compacted, once.
        for _ in range(CALLS):
            require(server.scan(TABLE, b"", 1), key(size))

    def read(server: Thrift) -> None:
        for at in sample(size):
            require(server.get(TABLE, row(key(at))))

    def release(server: Thrift) -> None:
        server.call("closeScanner", number(I32, 1, scanners.pop()))

    return [
        Job("write", size, write),
        Job("scan the head and delete", size, consume),
        first_scans("scan the first row left", key(size)),
        first_scans("scan the last row", key(size), number(BOOL, SCAN_REVERSED, True)),
        Job("get a deleted row", CALLS, read),
        *([Job("close the scanner, which frees the rows", size, release)] if has_open_scanner else []),
        *ending(size),
    ]


def tables(size: int) -> list[Job]:
    values = [random.Random(at).randbytes(1000) for at in range(30)]
    rows = [row(key(at), [cell(b"v", value)]) for at, value in enumerate(values)]

    def write(server: Thrift) -> None:
        for table in range(size):
            server.create(key(table))
            server.put(key(table), rows)

    def read(server: Thrift) -> None:
        for table in sample(size):
            require(server.get(key(table), row(key(7))), values[7])

    def scan(server: Thrift) -> None:
        for table in sample(size):
            require(server.scan(key(table), b"", 1), values[0])

    def delete(server: Thrift) -> None:
        for table in sample(size):
            server.delete(key(table), [row(key(7))])

    def drop(server: Thrift) -> None:
        for table in range(size):
            server.drop(key(table))

    return [
        Job("create and write", size, write),
        Job("get a row", CALLS, read),
        Job("scan the first row", CALLS, scan),
        Job("delete a row", CALLS, delete),
        Job("restart", 1, None),
        Job("drop", size, drop),
    ]


@dataclass(frozen=True)
class Shape:
    counts: str
    size: int
    jobs: Callable[[int], list[Job]]


SHAPES = {
    "scale-rows": Shape("rows of 4 KiB", 10 * MEMORY_BYTES // 4096, many_rows),
    "scale-columns": Shape("columns in a row", 1_000_000, wide_row),
    "scale-versions": Shape("versions of a cell", 1_000_000, versions),
    "scale-capped-versions": Shape("versions, the family's most", 1_000_000, lambda size: versions(size, kept=size)),
    "scale-min-versions": Shape(
        "versions, with a TTL that spares one", 1_000_000, lambda size: versions(size, settings=SPARING_ONE)
    ),
    "scale-queue": Shape("rows through a queue", 1_000_000, queue),
    "scale-watched-queue": Shape(
        "rows through a queue, with a scanner open", 1_000_000, lambda size: queue(size, True)
    ),
    "scale-tables": Shape("tables", 1000, tables),
}
