"""What outlives SIGTERM and SIGKILL."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from thrift.transport.TTransport import TTransportException

from support.client import Connection, Json, Table, noise, open_table, pack, unpack, values_of
from support.process import MIB, Launch, Server
from support.raw import RawConnection
from support.waiting import wait_until

WRITERS = 8


def under_load(
    server: Server, write: Callable[[Table, int, int], object], name: str, end: Callable[[], None]
) -> list[int]:
    """Calls write(table, writer, step) until `end` takes the server away. Returns each writer's acknowledged steps."""
    acknowledged = [0] * WRITERS

    def keep_writing(writer: int) -> None:
        with suppress(TTransportException, OSError), open_table(server.address, name) as table:
            while True:
                write(table, writer, acknowledged[writer])
                acknowledged[writer] += 1

    with ThreadPoolExecutor(WRITERS) as pool:
        writers = [pool.submit(keep_writing, writer) for writer in range(WRITERS)]
        try:
            wait_until(lambda: min(acknowledged) >= 100 or any(w.done() for w in writers), "the writers to get going")
        finally:
            end()
        for finished in writers:
            finished.result()
    assert min(acknowledged) >= 100
    return acknowledged


def test_sigkill_loses_nothing_acknowledged(launch: Launch) -> None:
    # The least memory makes the store flush while it is being killed, too.
    server = launch("--memory", "128MiB")
    expected: dict[str, dict[str, dict[str, str]]] = {}

    def values(step: int) -> dict[str, str]:
        return {"f:a": noise(step, 20_000), "g:a": str(step)}

    def write(table: Table, writer: int, step: int) -> None:
        table.put(f"{writer}-{step}", values(step))
        table.increment("total", "f:n")

    for _ in range(3):
        with open_table(server.address) as created:
            name = created.name
        acknowledged = under_load(server, write, name, server.kill)
        server.start()
        with open_table(server.address, name) as table:
            expected[name] = table.contents()
        found = dict(expected[name])
        assert sum(acknowledged) <= unpack(found.pop("total")["f:n"]) <= sum(acknowledged) + WRITERS
        assert {f"{writer}-{step}" for writer in range(WRITERS) for step in range(acknowledged[writer])} <= found.keys()
        # A write that was in flight may be missing, but never in part.
        assert [row for row in found if found[row] != values(int(row.split("-")[1]))] == []

    for name, contents in expected.items():
        with open_table(server.address, name) as table:
            unchanged = table.contents() == contents
        assert unchanged, f"a later kill changed {name}"


@pytest.mark.parametrize("end", [Server.stop, Server.kill])
def test_schemas_and_deletes_survive(launch: Launch, end: Callable[[Server], None]) -> None:
    def describe(connection: Connection) -> Json:
        tables = connection.getTableDescriptorsByPattern(includeSysTables=False)
        return {
            "cluster": connection.getClusterId(),
            "namespaces": connection.listNamespaceDescriptors(),
            "tables": tables,
            "enabled": [connection.isTableEnabled(tableName=table["tableName"]) for table in tables],
            "regions": [found["regionInfo"] for found in connection.getAllRegionLocations(table="space:split")],
        }

    server = launch()
    with Connection(2, server.address) as connection:
        connection.createNamespace(namespaceDesc={"name": "space", "configuration": {"a": "b"}})
        family = {"name": "f", "maxVersions": 7, "timeToLive": 99, "attributes": {"\x00": "\xff"}}
        descriptor = {
            "tableName": {"ns": "space", "qualifier": "split"},
            "columns": [family],
            "durability": "ASYNC_WAL",
        }
        connection.createTable(desc=descriptor, splitKeys=["m", "\xff"])
        kept, disabled, truncated, dropped = tables = [Table.create(connection) for _ in range(4)]
        for table in tables:
            table.put_rows({"r": {"f:a": "1", "g:a": "2"}, "deleted": {"f:a": "1"}})
        kept.delete("deleted")
        connection.deleteColumnFamily(tableName=kept.table_name, column="g")
        disabled.disable()
        truncated.truncate()
        dropped.drop()
        before = describe(connection)

    end(server)
    server.start()

    with Connection(2, server.address) as connection:
        assert describe(connection) == before
        kept = Table(connection, kept.name)
        connection.addColumnFamily(tableName=kept.table_name, column={"name": "g"})
        kept.put("deleted", {"f:a": "hidden"}, timestamp=10)
        assert kept.contents() == {"r": {"f:a": "1"}}
        assert Table(connection, truncated.name).contents() == {}
        assert Table.create(connection).contents() == {}


def test_sigterm_answers_every_write_that_it_applies(launch: Launch) -> None:
    server = launch()
    with open_table(server.address) as created:
        name = created.name
    acknowledged = under_load(server, lambda table, *_: table.increment("total", "f:n"), name, server.stop)
    server.start()
    with open_table(server.address, name) as table:
        assert unpack(table.get("total")["f:n"]) == sum(acknowledged)


@pytest.mark.parametrize("mode", ["buffered-binary", "framed-compact", "http-binary"])
def test_sigterm_lets_a_long_reply_finish_and_closes_idle_connections(launch: Launch, mode: str) -> None:
    server = launch()
    value, rows = noise(1, MIB), 32
    with (
        open_table(server.address) as table,
        RawConnection(server.port) as idle,
        RawConnection(server.port, mode) as reader,
    ):
        table.put_rows({str(number): {"f:a": value} for number in range(rows)})
        idle.call("getClusterId", {})
        reader.send("getScannerResults", {"table": table.name, "tscan": {}, "numRows": rows})
        assert reader.stream.peek(1)
        server.terminate()
        assert idle.read_until_closed() == b""
        intact = [values_of(result) == {"f:a": value} for result in reader.receive("getScannerResults")["result"]]
        assert intact == [True] * rows
        server.expect_clean_exit()


@pytest.mark.parametrize("durability", ["ASYNC_WAL", "SKIP_WAL"])
def test_sigterm_keeps_writes_that_asked_for_no_sync(launch: Launch, durability: str) -> None:
    server = launch()
    with open_table(server.address) as table:
        for _ in range(100):
            table.increment("r", "f:n", durability=durability)
    server.restart()
    with open_table(server.address, table.name) as reopened:
        assert reopened.get("r") == {"f:n": pack(100)}


def test_sigterm_delivers_the_replies_of_a_client_that_is_still_sending(launch: Launch) -> None:
    server = launch()
    replies = 0
    with open_table(server.address) as table, RawConnection(server.port) as connection, ThreadPoolExecutor(1) as pool:
        tincrement = {"row": "r", "columns": [{"family": "f", "qualifier": "n"}]}
        burst = connection.request("increment", {"table": table.name, "tincrement": tincrement}) * 100

        def send() -> None:
            with suppress(OSError):
                while True:
                    connection.socket.sendall(burst)
                    time.sleep(0.001)

        pool.submit(send)
        wait_until(lambda: unpack(table.get("r").get("f:n", pack(0))) > 5000, "replies to pile up")
        server.terminate()
        with suppress(TTransportException, EOFError, ConnectionError):
            while connection.receive("increment"):
                replies += 1
    server.expect_clean_exit()
    server.start()
    with open_table(server.address, table.name) as table:
        assert unpack(table.get("r")["f:n"]) == replies
