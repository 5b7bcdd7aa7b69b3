"""Connections are cheap and stay open."""

import resource
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from support.client import noise, open_table, pack, values_of
from support.metrics import Metrics
from support.process import MIB, Launch, Server
from support.raw import RawConnection
from support.rest import Rest
from support.waiting import wait_until
from wire import FRAMINGS

CONNECTIONS = 10_000
USUAL_FILE_LIMIT = 1024
KEEPALIVE_TIMER = "02"


@pytest.fixture
def hard_file_limit() -> Iterator[int]:
    """Lets a test change its own soft limit on open files."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    yield hard
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_ten_thousand_connections_are_all_served(launch: Launch, hard_file_limit: int) -> None:
    if hard_file_limit < CONNECTIONS + USUAL_FILE_LIMIT:
        pytest.skip(f"the hard limit on open files is only {hard_file_limit}")
    # The server starts with a login shell's soft limit, and has to raise it.
    resource.setrlimit(resource.RLIMIT_NOFILE, (USUAL_FILE_LIMIT, hard_file_limit))
    server = launch()
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_file_limit, hard_file_limit))

    with ExitStack() as stack:
        connections = []
        for _ in range(CONNECTIONS):
            connections.append(stack.enter_context(RawConnection(server.port, "framed-binary")))
            assert "result" in connections[-1].call("getClusterId", {})
        with open_table(server.address) as newcomer:
            assert newcomer.increment("r", "f:n") == 1

        request = connections[0].request("exists", {"table": newcomer.name, "tget": {"row": "r"}})
        for connection in connections:
            connection.socket.sendall(request)
        assert all(connection.receive("exists") == {"result": True} for connection in connections)
        assert server.thread_count() < CONNECTIONS // 10
        assert server.peak_memory() < 256 * MIB

    descriptors = Path(f"/proc/{server.process.pid}/fd")
    wait_until(lambda: len(list(descriptors.iterdir())) < USUAL_FILE_LIMIT, "the server to close its ends")


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (b"GET /health HTTP/1.1\r\n" + (b"X: " + b"x" * 2000 + b"\r\n") * 60, b"\r\n"),
        (b"GET /health?" + b"x" * 120_000, b" HTTP/1.1\r\n\r\n"),
        (b"GET /health HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0;" + b"x" * 120_000, b"\r\n\r\n"),
    ],
    ids=["headers", "target", "chunk"],
)
def test_long_http_heads_take_turns_at_memory(launch: Launch, start: bytes, end: bytes) -> None:
    count = 800
    server = launch("--memory", "128MiB")
    before = server.peak_memory()
    with ExitStack() as stack:
        connections = [stack.enter_context(RawConnection(server.admin_port)) for _ in range(count)]
        for connection in connections:
            connection.socket.sendall(start)
        # Short ones do not wait, and meanwhile the server reads what it will of the others.
        with Rest(server.admin_port) as admin:
            for _ in range(20):
                admin.get("/health").expect(200)
        for connection in connections:
            with suppress(ConnectionError):
                connection.socket.sendall(end + b"GET /health HTTP/1.1\r\nConnection: close\r\n\r\n")
        served = 0
        for connection in connections:
            with suppress(ConnectionError):
                served += connection.read_until_closed().count(b"HTTP/1.1 200") == 2
    # On a busy machine this test is a slow client.
    assert served == count - Metrics(server).total("cellar_connections_closed_total", reason="limit") > 0
    assert server.peak_memory() - before < count * len(start) * 2 / 3


@pytest.mark.parametrize(
    "rest",
    ["", "\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{", "\r\nAccept: application/json\r\n\r\n"],
    ids=["head", "body", "reply"],
)
def test_slow_clients_with_long_heads_make_way_for_others(launch: Launch, rest: str) -> None:
    turns, padding = 16, "x" * 10_000
    server = launch("--memory", "128MiB")
    with ExitStack() as stack, open_table(server.address) as table:
        table.put("r", {"f:a": noise(0, 4 * MIB)})
        start = f"{'PUT' if 'Length' in rest else 'GET'} /{table.name}/r HTTP/1.1\r\nX: {padding}"
        for _ in range(turns):
            slow = stack.enter_context(RawConnection(server.rest_port)).socket
            slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            slow.sendall((start + rest).encode())
        wait_until(lambda: not any(unread for _, unread in server.socket_queues()), "the server to read")
        with Rest(server.rest_port) as polite:
            polite.get(f"/{table.name}/absent", x=padding).expect(404)
        assert 0 < Metrics(server).total("cellar_connections_closed_total", reason="limit") <= turns


def test_the_caches_give_way_to_connections(launch_without_slack: Launch, hard_file_limit: int) -> None:
    budget, count = 128 * MIB, 2700
    if hard_file_limit < 2 * count:
        pytest.skip(f"the hard limit on open files is only {hard_file_limit}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_file_limit, hard_file_limit))
    server = launch_without_slack("--memory", str(budget))

    def row_cache(figure: str) -> float:
        return Metrics(server).total(f"cellar_memory_{figure}_bytes", part="row_cache")

    size = row_cache("limit")
    with ExitStack() as stack, open_table(server.address) as table:
        for start in range(0, 12_000, 500):
            rows = {f"{number:05}": {"f:a": noise(number, 3500)} for number in range(start, start + 500)}
            table.put_rows(rows)
            table.connection.existsAll(table=table.name, tgets=[{"row": row} for row in rows])
        assert row_cache("used") > size * 0.8
        # As much as a connection can hold without a turn.
        head = b"GET /health HTTP/1.1\r\n" + (b"X: " + b"x" * 60 + b"\r\n") * 124
        for _ in range(count):
            stack.enter_context(RawConnection(server.rest_port)).socket.sendall(head)
        wait_until(lambda: row_cache("used") < size / 2, "the cache to shrink")
        assert table.get("00007") == {"f:a": noise(7, 3500)}
        assert server.peak_memory() < budget
    wait_until(lambda: row_cache("limit") == size, "the cache to grow")


def test_the_server_recovers_from_running_out_of_files(launch: Launch) -> None:
    server = launch()
    limit = 200
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (limit, limit))
    with RawConnection(server.port) as first:
        cluster_id = first.call("getClusterId", {})
        with ExitStack() as stack:
            for _ in range(limit + 50):
                stack.enter_context(RawConnection(server.port))
            assert first.call("getClusterId", {}) == cluster_id
    with RawConnection(server.port) as later:
        assert later.call("getClusterId", {}) == cluster_id


@pytest.mark.parametrize("seconds", [2, pytest.param(200, marks=pytest.mark.slow)])
def test_idle_connections_still_work(server: Server, seconds: int) -> None:
    with ExitStack() as stack:
        used = [stack.enter_context(RawConnection(server.port, f"{framing}-binary")) for framing in FRAMINGS]
        never_used = stack.enter_context(RawConnection(server.port))
        before = [connection.call("getClusterId", {}) for connection in used]
        time.sleep(seconds)
        assert [connection.call("getClusterId", {}) for connection in used] == before
        assert never_used.call("getClusterId", {}) == before[0]


def test_the_server_probes_idle_connections_with_tcp_keepalive(server: Server) -> None:
    def pending_timers(client_port: int) -> list[str]:
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        ends = (f"{server.port:04X}", f"{client_port:04X}")
        return [fields[5][:2] for fields in sockets if (fields[1][-4:], fields[2][-4:]) == ends]

    with RawConnection(server.port) as connection:
        assert "result" in connection.call("getClusterId", {})
        client_port = connection.socket.getsockname()[1]
        wait_until(lambda: KEEPALIVE_TIMER in pending_timers(client_port), "a keepalive timer on the server's end")


def test_a_client_that_pauses_between_calls_and_reads_last_is_served(launch: Launch) -> None:
    """The server keeps up, so no call is waiting at the moment when the replies fill the socket."""
    server = launch()
    value = "v" * 16384
    calls = 50
    with open_table(server.address) as table, RawConnection(server.port) as connection:
        table.put("r", {"f:a": value})
        get = connection.request("get", {"table": table.name, "tget": {"row": "r"}})
        tincrement = {"row": "calls", "columns": [{"family": "f", "qualifier": "n"}]}
        count = connection.request("increment", {"table": table.name, "tincrement": tincrement})
        for sent in range(1, calls + 1):
            connection.socket.sendall(get + count)
            wait_until(lambda: table.get("calls") == {"f:n": pack(sent)}, f"call {sent}")  # noqa: B023
        for _ in range(calls):
            assert values_of(connection.receive("get")["result"]) == {"f:a": value}
            connection.receive("increment")
