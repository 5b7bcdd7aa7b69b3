"""Two gateways under load, on a cluster of their own whose regions and servers do not stay put."""

import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from support.chaos_load import LETTERS, Incrementer, Indexer, Load, MapUpdater, Overwriter, Scanner, Writer
from support.client import CallError, Table, noise, open_table, token, tput
from support.data_types import Key
from support.java_client import META, JavaClient, java_client
from support.process import HOST, Launch, Server
from support.riak import Riak
from support.waiting import in_parallel, wait_until
from tools.hbase_cluster import LIGHT, Cluster, Daemon, free_ports

# Only so that a busy machine is not taken for a late answer.
GRACE_SECONDS = 10
LEASE_SECONDS = 3
SHORT_LEASES = {"hbase.client.scanner.timeout.period": LEASE_SECONDS * 1000, "hbase.server.thread.wakefrequency": 500}
FIXED_ROWS = [f"{letter}{number:02}" for letter in LETTERS for number in range(60)]


@pytest.fixture
def deadline_seconds() -> int:
    """The gateways' patience: ample for a busy machine to recover a region server."""
    return 120


@pytest.fixture(autouse=True)
def _late_answers_fail(monkeypatch: pytest.MonkeyPatch, deadline_seconds: int) -> None:
    monkeypatch.setattr("wire.TIMEOUT_MS", (deadline_seconds + GRACE_SECONDS) * 1000)
    monkeypatch.setattr("support.riak.PATIENCE_SECONDS", deadline_seconds + GRACE_SECONDS)
    monkeypatch.setattr("support.waiting.PATIENCE_SECONDS", 180)


@pytest.fixture
def cluster(tmp_path: Path) -> Iterator[Cluster]:
    with Cluster(tmp_path, replace(LIGHT, settings={**LIGHT.settings, **SHORT_LEASES})) as own:
        yield own
        if text := own.obituaries():
            pytest.fail(text)


@pytest.fixture
def java(cluster: Cluster) -> Iterator[JavaClient]:
    with java_client(cluster.zk_url) as client:
        yield client


@pytest.fixture
def gateways(cluster: Cluster, launch: Launch, deadline_seconds: int) -> list[Server]:
    """One for each way to find the cluster. They keep their ports, so that no client strays to another server."""

    def start(url: str) -> Server:
        thrift, riak = (f"{HOST}:{port}" for port in free_ports(2))
        timeouts = ("--hbase-timeout", str(deadline_seconds), "--scanner-timeout", "600")
        return launch("--hbase", url, "--thrift", thrift, "--riak-http", riak, *timeouts)

    return [start(cluster.zk_url), start(cluster.rpc_url)]


@pytest.fixture
def table(java: JavaClient, gateways: list[Server]) -> Iterator[Table]:
    """A region for each letter."""
    name = java.create({"f": 1, "g": 1}, list(LETTERS[1:]))
    gateways[0].enable_tokens(name)
    with open_table(gateways[0].address, name) as opened:
        opened.put_rows({row: {"f:a": noise(1, 500), "g:a": "v"} for row in FIXED_ROWS})
        yield opened


def crash(*servers: Daemon | Server) -> None:
    for server in servers:
        server.kill()
    time.sleep(1)
    for server in servers:
        server.start()


def test_nothing_is_lost_or_repeated(cluster: Cluster, java: JavaClient, gateways: list[Server], table: Table) -> None:
    name = table.name

    def holder(table_name: str, row: str) -> Daemon:
        address = f"{HOST}:{java.port_serving(table_name, row)}"
        return next(server for server in cluster.region_servers if server.address == address)

    # Each with the row at which two scans stand while it happens, and the gateway that serves those.
    events: list[tuple[str, int, Callable[[], None]]] = [
        ("b30", 0, lambda: java.split(name, "b30")),
        ("d", 1, lambda: java.merge_with_next(name, "c")),
        ("e30", 0, lambda: java.move(name, "e")),
        ("e30", 1, lambda: java.move(META, "")),
        ("f30", 0, lambda: time.sleep(LEASE_SECONDS + 1)),
        ("f30", 1, lambda: crash(holder(name, "f"))),
        ("g30", 0, lambda: java.move(name, "g")),
        ("a30", 0, lambda: crash(gateways[1])),
        ("a30", 1, lambda: crash(gateways[0])),
        ("h30", 0, lambda: crash(cluster.master)),
        ("h30", 1, lambda: java.split(name, "h30")),
        ("j", 0, lambda: java.merge_with_next(name, "i")),
        ("j30", 0, lambda: crash(holder(META, ""))),
    ]
    writer = Writer(name)
    forwards, backwards = (Scanner(name, is_reversed, FIXED_ROWS, writer) for is_reversed in (False, True))
    incrementers = [Incrementer(name, with_tokens) for with_tokens in (True, True, False, False)]
    clients = [writer, Overwriter(name), forwards, backwards, *incrementers, MapUpdater(name), Indexer(name)]
    with Load(clients, gateways) as load:
        load.await_progress()
        for row, gateway, happen in events:
            with forwards.paused_at(gateways[gateway], row), backwards.paused_at(gateways[gateway], row):
                happen()
                load.await_progress()
    for client in clients:
        for server in gateways:
            client.verify(server)

    # Both have followed the master to its new life.
    for server in gateways:
        with open_table(server.address) as fresh:
            fresh.drop()


@contextmanager
def frozen(daemons: list[Daemon]) -> Iterator[None]:
    """They take calls but answer none, as across a broken network."""
    for daemon in daemons:
        os.kill(daemon.pid, signal.SIGSTOP)
    yield
    for daemon in daemons:
        os.kill(daemon.pid, signal.SIGCONT)


@pytest.mark.parametrize("deadline_seconds", [15])
def test_calls_end_while_the_cluster_is_frozen_and_work_once_it_is_back(
    cluster: Cluster, gateways: list[Server], table: Table, bucket: str
) -> None:
    attributes = token()
    calls: list[Callable[[Table], object]] = [
        lambda own: own.get("a00"),
        lambda own: own.put("a00", {"g:a": "v"}),
        lambda own: own.connection.putMultiple(table=own.name, tputs=[tput("a00", {"g:a": "v"})] * 5000),
        lambda own: own.increment("r", "f:n", attributes=attributes),
        lambda own: own.check_and_put("a00", "g:a", "v", "v"),
        lambda own: own.scan(limit=1),
        lambda own: own.scan(limit=1, reversed=True),
        lambda own: own.connection.getTableNamesByPattern(includeSysTables=False),
    ]

    def fail(number: int) -> None:
        index, gateway = number // 2, gateways[number % 2]
        if index == len(calls):
            with Riak(gateway.riak_http_port) as riak:
                assert Key(riak, "counters", bucket).send({"increment": 1}).status in (500, 503)
            return
        with open_table(gateway.address, table.name) as own, pytest.raises(CallError) as caught:
            calls[index](own)
        assert caught.value.can_retry or caught.value.message.startswith("OutcomeUnknownException")

    def works(gateway: Server) -> bool:
        with open_table(gateway.address, table.name) as own:
            try:
                for call in calls:
                    call(own)
            except CallError:
                return False
        return True

    with frozen(cluster.daemons):
        in_parallel(2 * (len(calls) + 1), fail)
    wait_until(lambda: all(map(works, gateways)), "the gateways to find the cluster again")
    assert table.increment("r", "f:n") == 2
    assert len(table.scan()) == len(FIXED_ROWS) + 1
