"""Stateless scans, which are sent as they are read."""

import base64
import gzip
import http.client
import json
import socket
import time
import zlib
from collections.abc import Iterator
from urllib.parse import unquote_to_bytes

import pytest

from rest_replay import NESTED, decode_protobuf
from support.client import Table, noise, open_table
from support.process import HOST, MIB, Launch, Server
from support.raw import RawConnection, http_head
from support.rest import PROTOBUF, Cell, Reply, Rest, b64
from support.waiting import PATIENCE_SECONDS, in_parallel, wait_until

CELLS = [(b"%04d" % (n // 3), b"f:%d" % (n % 3), noise(n, 700).encode("latin-1")) for n in range(3000)]


@pytest.fixture(scope="module")
def filled(server: Server) -> Iterator[str]:
    with open_table(server.address) as table, Rest(server.rest_port) as rest:
        rest.write(table.name, *CELLS)
        yield table.name
        table.drop()


def fill(rest: Rest, table: str, megabytes: int) -> None:
    for number in range(megabytes):
        rest.write(table, *((b"%04d-%d" % (number, n), b"f:q", b"x" * (MIB // 8)) for n in range(8)))


def frames_of(body: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(body):
        start = at + 2
        at = start + int.from_bytes(body[at:start])
        yield body[start:at]


def cells_of(message: bytes) -> list[Cell]:
    return [
        (unquote_to_bytes(row["1"][0]), unquote_to_bytes(cell["2"][0]), unquote_to_bytes(cell["4"][0]))
        for row in decode_protobuf(message, NESTED["CellSet"])["1"]
        for cell in row["2"]
    ]


@pytest.mark.parametrize("rows", ["*", "0*/f", "0,1"])
def test_a_long_reply_is_chunked_and_leaves_the_connection_usable(rest: Rest, filled: str, rows: str) -> None:
    for _ in range(2):
        reply = rest.get(f"/{filled}/{rows}")
        assert reply.headers["Transfer-Encoding"] == "chunked"
        assert reply.cells() == CELLS


def test_a_chunked_reply_is_one_gzip_stream(rest: Rest, filled: str) -> None:
    reply = rest.get(f"/{filled}/*", accept_encoding="gzip")
    assert (reply.headers["Transfer-Encoding"], reply.headers["Content-Encoding"]) == ("chunked", "gzip")
    stream = zlib.decompressobj(wbits=31)
    assert Reply(200, reply.headers, stream.decompress(reply.body)).cells() == CELLS
    assert stream.eof
    assert stream.unused_data == b""


def test_limits_hold_across_chunks(rest: Rest, filled: str) -> None:
    reply = rest.get(f"/{filled}/*?batchsize=2&limit=1501")
    assert [len(row["Cell"]) for row in reply.json()["Row"]] == [2, 1] * 750 + [2]
    assert reply.cells() == CELLS[: 750 * 3 + 2]
    assert rest.get(f"/{filled}/*?limit=0").cells() == []


def test_head_of_a_long_reply_has_no_body(rest: Rest, filled: str) -> None:
    for encoding in ("gzip", "identity"):
        assert rest.send("HEAD", f"/{filled}/*", accept_encoding=encoding).expect(200).body == b""
        assert rest.get(f"/{filled}/0000").cells() == CELLS[:3]


def test_http_1_0_gets_a_length_instead_of_chunks(server: Server, filled: str) -> None:
    with socket.create_connection((HOST, server.rest_port), PATIENCE_SECONDS) as connection:
        connection.sendall(f"GET /{filled}/* HTTP/1.0\r\n\r\n".encode())
        with connection.makefile("rb") as stream:
            head, _, body = stream.read().partition(b"\r\n\r\n")
    assert b"Content-Length: %d" % len(body) in head.split(b"\r\n")
    assert len(json.loads(body)["Row"]) == len(CELLS) // 3


def test_a_scan_takes_a_filter_in_base64(rest: Rest, filled: str) -> None:
    encoded = base64.urlsafe_b64encode(b"PrefixFilter('0001')").decode().rstrip("=")
    assert rest.get(f"/{filled}/*?filter=Nonsense&filter_b64={encoded}").cells() == CELLS[3:6]
    assert rest.get(f"/{filled}/multiget?row=0000&row=0001&filter_b64={encoded}").cells() == CELLS[3:6]


@pytest.mark.parametrize("rows", ["*/f", "0000,0009"])
def test_a_range_of_rows_takes_a_filter(rest: Rest, filled: str, rows: str) -> None:
    assert rest.get(f"/{filled}/{rows}?filter=PrefixFilter('0001')").cells() == CELLS[3:6]
    rest.get(f"/{filled}/0001?filter=NoSuch()").expect(400, "NoSuch")


def test_a_scan_takes_keys_and_columns_in_base64(rest: Rest, filled: str) -> None:
    query = f"e=b64&startrow={b64(b'0008')}&endrow={b64(b'0020')}&column={b64(b'f:1')}"
    assert rest.get(f"/{filled}/{b64(b'000')}*?{query}").cells() == [CELLS[25], CELLS[28]]


@pytest.mark.embedded_only("watches the server's CPU, which a gateway hardly uses")
def test_a_multiget_of_short_ranges_stops_when_its_client_goes(launch: Launch) -> None:
    own = launch()

    def is_working() -> bool:
        before = own.cpu_ticks()
        time.sleep(0.3)
        return own.cpu_ticks() - before > 2

    with open_table(own.address) as table:
        table.put("r", {f"f:{n}": "" for n in range(15_000)})
        path = f"/{table.name}/multiget?{'row=r*&' * 17_000}filter=ValueFilter(=,'binary:x')"
        with RawConnection(own.rest_port) as connection:
            connection.socket.sendall(http_head("Accept: application/json", method="GET", path=path))
            wait_until(is_working, "the read to get going")
        closed = time.monotonic()
        wait_until(lambda: not is_working(), "the read to stop")
        assert time.monotonic() - closed < 10


def test_a_row_too_long_for_a_protobuf_frame_takes_several(rest: Rest, table: Table) -> None:
    cells = [(b"row", b"f:%d" % n, b"x" * size) for n, size in enumerate([30_000, 30_000, 30_000, 65_000, 1])]
    rest.write(table.name, *cells)
    frames = frames_of(rest.get(f"/{table.name}/*", accept=PROTOBUF).expect(200).body)
    assert [cells_of(frame) for frame in frames] == [cells[:2], cells[2:3], cells[3:]]


def test_a_cell_too_long_for_a_protobuf_frame_is_an_error(rest: Rest, table: Table) -> None:
    cell = (b"row", b"f:q", b"x" * 65_536)
    rest.write(table.name, cell)
    rest.get(f"/{table.name}/*", accept=PROTOBUF).expect(406, "65535")
    assert cells_of(rest.get(rest.open_scanner(table.name), accept=PROTOBUF).body) == [cell]


def test_a_scan_that_fails_midway_has_no_last_chunk(server: Server, rest: Rest, table: Table) -> None:
    # More than the sockets hold, so the scan is still running when the table goes.
    fill(rest, table.name, 40)
    with Rest(server.rest_port) as reader:
        response = reader.begin("GET", f"/{table.name}/*")
        assert response.status == 200
        table.drop()
        with pytest.raises(http.client.IncompleteRead):
            response.read()


def test_replies_larger_than_memory_stay_within_it(launch: Launch) -> None:
    own, megabytes = launch("--memory", "128MiB"), 150

    def size_of(way: int) -> int:
        with Rest(own.rest_port) as rest:
            path = rest.open_scanner(table.name) if way % 2 else f"/{table.name}/*"
            response = rest.begin("GET", path, accept_encoding="gzip" if way >= 2 else "identity")
            body = gzip.GzipFile(fileobj=response) if way >= 2 else response
            return sum(map(len, iter(lambda: body.read(MIB), b"")))

    with open_table(own.address) as table, Rest(own.rest_port) as writer:
        fill(writer, table.name, megabytes)
        [size] = set(in_parallel(4, size_of))
    assert size > megabytes * MIB * 4 // 3
    assert own.peak_memory() < 192 * MIB
