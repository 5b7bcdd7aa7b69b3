"""Memory stays within its budget whatever clients ask for. The peak is the process's, so it spans these tests."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache

import pytest
from thrift.Thrift import TType
from thrift.transport.TTransport import TMemoryBuffer

from support.client import Connection, Json, noise, open_table, refused, tput
from support.process import MIB, Launch, Server
from support.raw import RawConnection
from support.waiting import in_parallel
from wire import FRAMINGS, Codec

ROWS, VALUE_SIZE = 30_000, 10_000
CLIENTS = 8
PEAK_LIMIT = 384 * MIB
TABLE = "large"


def key(number: int) -> str:
    return f"row{number:06}"


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    """A server with a budget of 256 MiB and a table of 300 MB."""
    loaded = Server(tmp_path_factory.mktemp("memory"), "--memory", "256MiB")
    try:
        with open_table(loaded.address, TABLE) as table:
            table.connection.createTable(desc={"tableName": table.table_name, "columns": [{"name": "f"}]})
            for start in range(0, ROWS, 200):
                table.put_rows({key(n): {"f:a": noise(n, VALUE_SIZE)} for n in range(start, start + 200)}, timestamp=10)
        yield loaded
    finally:
        loaded.stop()


@dataclass(frozen=True)
class Listing:
    """The binary encoding of every row, as a list's elements."""

    size: int
    checksum: int


@cache
def expected_listing(api: int) -> Listing:
    """Decoding gigabytes in Python would take minutes, so replies are compared by checksum."""
    cell = {"value": noise(0, VALUE_SIZE), "timestamp": 10}
    buffer = TMemoryBuffer()
    if api == 1:
        Codec(1, buffer, "binary").write("TRowResult", {"row": key(0), "columns": {"f:a": cell}})
    else:
        cells = [{"family": "f", "qualifier": "a", **cell, "type": 4}]
        Codec(2, buffer, "binary").write(
            "TResult", {"row": key(0), "columnValues": cells, "stale": False, "partial": False}
        )
    head, rest = buffer.getvalue().split(key(0).encode())
    middle, tail = rest.split(noise(0, VALUE_SIZE).encode("latin-1"))
    size = checksum = 0
    for number in range(ROWS):
        row = head + key(number).encode() + middle + noise(number, VALUE_SIZE).encode("latin-1") + tail
        size, checksum = size + len(row), zlib.crc32(row, checksum)
    return Listing(size, checksum)


def expect_whole_table(connection: RawConnection, call: str, expected: Listing) -> None:
    head = struct.pack(f">Ii{len(call)}si", 0x80010002, len(call), call.encode(), 1)
    head += struct.pack(">bhbi", TType.LIST, 0, TType.STRUCT, ROWS)
    body: io.BufferedIOBase = connection.http_response() if connection.framing == "http" else connection.stream
    if connection.framing == "framed":
        assert connection.frame_length() == len(head) + expected.size + 1
    assert body.read(len(head)) == head
    checksum = 0
    for offset in range(0, expected.size, MIB):
        checksum = zlib.crc32(body.read(min(MIB, expected.size - offset)), checksum)
    assert checksum == expected.checksum
    assert (body.read() if connection.framing == "http" else body.read(1)) == b"\0"
    assert "result" in connection.call("getClusterId", {})


def ask_for_whole_table(connection: RawConnection) -> str:
    """Opens a scanner, sends one fetch for all of it, and returns the name of that call."""
    if connection.api == 1:
        scanner = connection.call("scannerOpenWithScan", {"tableName": TABLE, "scan": {"caching": ROWS}})["result"]
        connection.send("scannerGetList", {"id": scanner, "nbRows": ROWS})
        return "scannerGetList"
    scanner = connection.call("openScanner", {"table": TABLE, "tscan": {"caching": ROWS}})["result"]
    connection.send("getScannerRows", {"scannerId": scanner, "numRows": ROWS})
    return "getScannerRows"


def varied_connection(server: Server, number: int) -> RawConnection:
    return RawConnection(server.port, f"{FRAMINGS[number % 3]}-binary", api=number % 2 + 1)


def test_eight_clients_each_fetch_the_table_in_one_batch(server: Server) -> None:
    listings = {api: expected_listing(api) for api in (1, 2)}

    def fetch(number: int) -> None:
        with varied_connection(server, number) as connection:
            expect_whole_table(connection, ask_for_whole_table(connection), listings[connection.api])

    in_parallel(CLIENTS, fetch)
    assert server.peak_memory() < PEAK_LIMIT


@pytest.mark.parametrize(
    ("api", "call", "args"),
    [
        (1, "getRows", {"tableName": TABLE, "rows": [key(n) for n in range(ROWS)]}),
        (2, "getMultiple", {"table": TABLE, "tgets": [{"row": key(n)} for n in range(ROWS)]}),
        (2, "getScannerResults", {"table": TABLE, "tscan": {}, "numRows": ROWS}),
    ],
    ids=["getRows", "getMultiple", "getScannerResults"],
)
def test_other_calls_that_return_the_table(server: Server, api: int, call: str, args: Json) -> None:
    listing = expected_listing(api)

    def fetch(number: int) -> None:
        with RawConnection(server.port, f"{FRAMINGS[number]}-binary", api) as connection:
            connection.send(call, args)
            expect_whole_table(connection, call, listing)

    in_parallel(2, fetch)
    assert server.peak_memory() < PEAK_LIMIT


def test_clients_that_stop_reading_hold_up_nobody(server: Server) -> None:
    with ExitStack() as stack:
        stalled = [stack.enter_context(varied_connection(server, number)) for number in range(4)]
        for connection in stalled:
            ask_for_whole_table(connection)
        pipeliner = stack.enter_context(RawConnection(server.port))
        pipeliner.socket.sendall(
            pipeliner.request("getScannerResults", {"table": TABLE, "tscan": {}, "numRows": 100}) * 500
        )
        assert all(connection.stream.peek(1) for connection in [*stalled, pipeliner])
        with RawConnection(server.port) as active:
            expect_whole_table(active, ask_for_whole_table(active), expected_listing(2))
    assert server.peak_memory() < PEAK_LIMIT


def test_many_clients_send_large_calls_at_once(server: Server) -> None:
    value = "x" * MIB
    with open_table(server.address) as table, RawConnection(server.port) as encoder:
        puts = [tput(str(number), {"f:a": value}) for number in range(24)]
        request = encoder.request("putMultiple", {"table": table.name, "tputs": puts})

        def send(_: int) -> Json:
            with RawConnection(server.port) as connection:
                connection.socket.sendall(request)
                return connection.receive("putMultiple")

        assert in_parallel(16, send) == [{"result": None}] * 16
    assert server.peak_memory() < PEAK_LIMIT


def test_many_clients_append_to_large_cells_at_once(server: Server) -> None:
    cells = [{"family": "f", "qualifier": name, "value": "y"} for name in "ab"]
    with open_table(server.address) as table:
        for row in range(CLIENTS):
            table.put(str(row), dict.fromkeys(("f:a", "f:b"), "x" * (7 * MIB)))

        def append(number: int) -> Json:
            tappend = {"row": str(number % CLIENTS), "columns": cells, "returnResults": False}
            with RawConnection(server.port) as connection:
                return connection.call("append", {"table": table.name, "tappend": tappend})

        assert all("result" in reply for reply in in_parallel(3 * CLIENTS, append))
        assert table.get("0", "f:b")["f:b"].endswith("xyyy")
    assert server.peak_memory() < PEAK_LIMIT


def test_rows_of_long_qualifiers_that_differ_early_or_late(launch_without_slack: Launch) -> None:
    server = launch_without_slack("--memory", "256MiB", embedded=True)
    with open_table(server.address) as table:
        for part in range(25):
            numbers = [f"{part:02}{number:02}" for number in range(20)]
            table.put("early", {"f:" + number + "q" * 60_000: "" for number in numbers})
            table.put("late", {"f:" + "q" * 60_000 + number: "" for number in numbers})
        for row in ("early", "late"):
            assert len(table.get(row)) == 500
            table.delete(row)
        assert table.contents() == {}
    assert server.peak_memory() < 192 * MIB


def test_a_wide_row_with_the_longest_key(server: Server) -> None:
    row = "k" * 32_767
    with open_table(server.address) as table:
        for part in range(20):
            table.put(row, {f"f:{part}.{number}": "x" * 2000 for number in range(250)})
        assert len(table.get(row)) == 5000
        table.delete(row)
        assert table.contents() == {}
    assert server.peak_memory() < PEAK_LIMIT


def test_schemas_have_a_share(launch: Launch) -> None:
    def create(connection: Connection, name: str) -> None:
        family = {"name": "f", "attributes": {"padding": "x" * 1_000_000}}
        connection.createTable(desc={"tableName": {"qualifier": name}, "columns": [family]})

    server = launch("--memory", "512MiB")
    with Connection(2, server.address) as connection:
        for number in range(10):
            create(connection, f"t{number}")
    server.options = ("--memory", "128MiB")
    server.restart()
    with Connection(2, server.address) as connection:
        for number in range(3):
            with refused("TIOError", f"limit of {8 * MIB} bytes"):
                create(connection, "more")
            connection.disableTable(tableName={"qualifier": f"t{number}"})
            connection.deleteTable(tableName={"qualifier": f"t{number}"})
        create(connection, "more")
