"""Rude clients stay within the memory budget, and polite ones are served. `./run bench --workload rude` times those."""

import os
import re
import socket
from collections.abc import Iterator
from pathlib import Path

import pytest

from bench import rude_clients
from bench.rude_clients import Ports
from support.client import Connection, noise, open_table, refused
from support.metrics import Metrics
from support.mixed_load import MixedLoad
from support.process import MIB, Launch, Server
from support.raw import RawConnection
from support.riak import Riak, create_recorded_types
from support.riak_pb import PbConnection, RiakError
from support.waiting import wait_until

BUDGET = 128 * MIB


def ports_of(server: Server) -> Ports:
    return Ports(server.port, server.rest_port, server.riak_http_port, server.riak_pb_port, server.admin_port)


@pytest.fixture
def server(launch_without_slack: Launch) -> Server:
    small = launch_without_slack("--memory", str(BUDGET))
    create_recorded_types(small)
    rude_clients.store_large_values(ports_of(small))
    return small


@pytest.fixture
def polite(server: Server) -> Iterator[MixedLoad]:
    load = MixedLoad(server, 0)
    with load.connections:
        yield load


def expect_service(polite: MixedLoad) -> None:
    for _ in range(100):
        polite.step()
    value = noise(0, 3 * MIB)
    polite.tallies.put("large", {"f:a": value})
    intact = polite.tallies.get("large") == {"f:a": value}
    assert intact


def expect_recovery(server: Server) -> None:
    wait_until(lambda: server.open_files() < 100 + 3 * os.cpu_count(), "the server to close its ends")
    wait_until(lambda: Metrics(server).total("cellar_spooled_bytes") == 0, "the spools to go")
    assert server.peak_memory() < BUDGET


def await_a_reply_on_each(connections: list[socket.socket]) -> None:
    for connection in connections:
        connection.settimeout(60)
        assert connection.recv(1, socket.MSG_PEEK)


@pytest.mark.parametrize("count", [90, pytest.param(2000, marks=pytest.mark.slow)])
def test_clients_that_never_read(server: Server, polite: MixedLoad, count: int) -> None:
    with rude_clients.never_reading(ports_of(server), count) as connections:
        await_a_reply_on_each(connections)
        expect_service(polite)
        # A cgroup counts these as the server's memory.
        assert sum(unsent > MIB / 2 for unsent, _ in server.socket_queues()) <= 4
    expect_recovery(server)


def test_a_client_may_send_many_calls_before_it_reads(server: Server) -> None:
    with open_table(server.address) as table, RawConnection(server.port) as raw:
        table.put("r", {"f:a": "v" * 100})
        call = raw.request("get", {"table": table.name, "tget": {"row": "r", "attributes": {"padding": "p" * 4000}}})
        raw.socket.settimeout(60)
        raw.socket.sendall(call * 15_000)
        raw.socket.shutdown(socket.SHUT_WR)
        assert raw.read_until_closed().count(b"v" * 100) == 15_000


@pytest.mark.parametrize("count", [360, pytest.param(2500, marks=pytest.mark.slow)])
def test_clients_that_send_a_byte_a_second(server: Server, polite: MixedLoad, count: int) -> None:
    with rude_clients.trickling(ports_of(server), count):
        expect_service(polite)
    expect_recovery(server)


@pytest.mark.parametrize("count", [15_000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_a_client_that_abandons_scanners_loses_only_its_own(server: Server, polite: MixedLoad, count: int) -> None:
    polite.tallies.put("kept", {"f:a": "1"})
    kept = polite.tallies.open_scanner(startRow="kept")
    rude_clients.abandon_scanners(ports_of(server), count, between=polite.scan)
    assert [result["row"] for result in polite.tallies.fetch(kept, 1)] == ["kept"]
    expect_service(polite)
    assert server.peak_memory() < BUDGET


def test_scanners_abandoned_at_long_keys(server: Server) -> None:
    with open_table(server.address) as table:
        table.put("k" * 32_000, {"f:a": "", "f:" + "q" * 65_000: ""})
        scanners = []
        for _ in range(1000):
            scanners.append(table.open_scanner(batchSize=1))
            table.fetch(scanners[-1], 1)
        assert server.peak_memory() < BUDGET
        assert len(table.fetch(scanners[-1], 2)) == 1
        with refused("TIllegalArgument"):
            table.fetch(scanners[0], 1)


def test_the_store_works_on_while_clients_use_up_the_files(launch_without_slack: Launch) -> None:
    limit = 400
    server = launch_without_slack("--memory", str(BUDGET), file_limit=limit)
    rude_clients.store_large_values(ports_of(server))
    rows = {str(number): {"f:a": noise(number, 1000)} for number in range(20)}

    def table_files() -> set[Path]:
        return set(server.data.rglob("*.sst"))

    with open_table(server.address) as table, Connection(1, server.address) as thrift1:
        with rude_clients.hoarding_files(ports_of(server), 2 * limit):
            wait_until(lambda: not any(unread for _, unread in server.socket_queues()), "the server to read")
            assert server.open_files() > limit * 3 / 4
            # The second compaction replaces the file that the first has flushed.
            for is_second in False, True:
                earlier = table_files()
                for row, values in rows.items():
                    table.put(row, values)
                thrift1.majorCompact(tableNameOrRegionName=table.name)
                wait_until(lambda old=earlier: table_files() - old, "a flush")
                if is_second:
                    wait_until(lambda old=earlier: old - table_files(), "a compaction")
                assert {row: table.get(row) for row in rows} == rows
        expect_recovery(server)
        assert table.contents() == rows
    assert "the store failed" not in server.log.read_text()


def test_the_health_check_answers_while_clients_of_other_ports_use_up_the_files(launch_without_slack: Launch) -> None:
    server = launch_without_slack("--memory", str(BUDGET), file_limit=400)
    uploads = [
        each for each in rude_clients.unfinished_uploads(ports_of(server), 200_000) if each[0] != server.admin_port
    ]
    rude_clients.store_large_values(ports_of(server))
    with rude_clients.crowd(uploads, 800), Riak(server.admin_port) as admin:
        admin.get("/health").expect(200)


def test_past_the_limit_of_connections_clients_are_told_and_other_ports_stay_open(launch: Launch) -> None:
    # With room for the files that each core takes.
    files = 400 + 32 * os.cpu_count()
    limit = files * 3 // 4
    reason = f"limit of {limit} connections"
    server = launch(file_limit=files)
    with rude_clients.crowd([(port, b"") for port in (server.rest_port, server.riak_pb_port)], limit + 100):
        wait_until(lambda: server.open_files() > limit, "the connections to be taken")
        with RawConnection(server.rest_port) as refused_http:
            assert re.fullmatch(f"HTTP/1.1 503 .*{reason}.*", refused_http.read_until_closed().decode(), re.S)
        with PbConnection(server.riak_pb_port) as pb, pytest.raises(RiakError, match=reason):
            pb.receive()
        with open_table(server.address) as table:
            assert table.increment("r", "f:n") == 1
        assert Metrics(server).total("cellar_connections_closed_total", reason="limit") >= 100
