"""A read that rejects cells for many minutes holds up nobody, and lasts only while its client is there."""

import signal
import socket
import time
from collections.abc import Iterator
from urllib.parse import quote

import pytest

from support.client import Table, open_table
from support.process import MIB, Launch, Server
from support.raw import RawConnection, http_head
from support.waiting import wait_until

REJECT_SLOWLY = "ValueFilter(=, 'regexstring:[ab]+c[de]')"
# Each reads the large value, so together they would far outlast any wait in these tests.
ENDLESS = 15_000


@pytest.fixture
def server(launch: Launch) -> Server:
    return launch()


@pytest.fixture
def table(server: Server) -> Iterator[Table]:
    with open_table(server.address) as opened:
        opened.put_rows({"r": {"f:a": "ab" * (4 * MIB)}, "small": {"f:a": "1"}})
        yield opened


def start_thrift_read(server: Server, table: Table, gets: int) -> RawConnection:
    connection = RawConnection(server.port)
    connection.send("existsAll", {"table": table.name, "tgets": [{"row": "r", "filterString": REJECT_SLOWLY}] * gets})
    return connection


def start_rest_read(server: Server, table: Table, gets: int) -> RawConnection:
    connection = RawConnection(server.rest_port)
    path = f"/{table.name}/multiget?{'row=r&' * gets}filter={quote(REJECT_SLOWLY)}"
    connection.socket.sendall(http_head("Accept: application/json", method="GET", path=path))
    return connection


def is_working(server: Server) -> bool:
    before = server.cpu_ticks()
    time.sleep(0.3)
    return server.cpu_ticks() - before > 2


@pytest.mark.parametrize("start_read", [start_thrift_read, start_rest_read])
def test_a_long_read_stops_when_its_client_goes(server: Server, table: Table, start_read) -> None:
    with start_read(server, table, ENDLESS) as connection:
        wait_until(lambda: all(is_working(server) for _ in range(3)), "the read to get going")
        assert table.get("small") == {"f:a": "1"}
        assert not connection.answers_within(0)
    wait_until(lambda: not is_working(server), "the read to stop")


def test_a_client_that_only_finished_sending_gets_its_reply(server: Server, table: Table) -> None:
    gets = 100
    with start_thrift_read(server, table, gets) as connection:
        connection.socket.shutdown(socket.SHUT_WR)
        time.sleep(0.3)
        # The server probes such a client after a second.
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(1.1)
        server.process.send_signal(signal.SIGCONT)
        assert connection.receive("existsAll") == {"result": [False] * gets}
        assert connection.read_until_closed() == b""
