"""Acknowledged means synced. A kill cannot show that, as the page cache survives it, so strace holds or fails syncs."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.client import CallError, Table, column, open_table, refused, tput, values_of
from support.process import Launch, Server
from support.raw import RawConnection
from support.waiting import PATIENCE_SECONDS, wait_until

# Ample for a reply that wrongly skips the wait to arrive. A correct server passes at any value.
GRACE_SECONDS = 0.3
HOLD = f"delay_enter={2 * PATIENCE_SECONDS}s"

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")


@contextmanager
def tampering_with_syncs(server: Server, action: str) -> Iterator[Path]:
    """Applies an strace injection to each of the server's syncs. Yields the file that logs them."""
    trace = server.log.with_name("syncs.trace")
    calls = "fdatasync,fsync"
    command = ["strace", "-f", "-o", str(trace), f"-etrace={calls}", f"-einject={calls}:{action}"]
    with subprocess.Popen([*command, "-p", str(server.process.pid)], stderr=subprocess.PIPE, text=True) as tracer:
        try:
            assert tracer.stderr
            if "attached" not in (greeting := tracer.stderr.readline()):
                pytest.skip(f"strace cannot attach here: {greeting.strip()}")
            yield trace
        finally:
            tracer.kill()  # The kernel then lets the held threads go.


def test_nothing_shows_a_write_before_its_sync(launch: Launch) -> None:
    server = launch()
    with (
        open_table(server.address) as table,
        RawConnection(server.port) as writer,
        RawConnection(server.port) as getter,
        RawConnection(server.port) as scanner,
        RawConnection(server.port) as checker,
    ):
        table.put("r", {"f:a": "old"})
        target = {"table": table.name}
        with tampering_with_syncs(server, HOLD) as trace:
            writer.send("put", target | {"tput": tput("r", {"f:a": "new"})})
            wait_until(lambda: "sync(" in trace.read_text(), "the write to reach its sync")
            getter.send("get", target | {"tget": {"row": "r"}})
            scanner.send("getScannerResults", target | {"tscan": {}})
            checker.send(
                "checkAndPut", target | column("f:a") | {"row": "r", "value": "old", "tput": tput("r", {"f:b": ""})}
            )
            assert not writer.answers_within(GRACE_SECONDS)
            assert not checker.answers_within(0)
            # A read may wait for the sync or return the old value.
            if getter.answers_within(0):
                assert values_of(getter.receive("get")["result"]) == {"f:a": "old"}
            if scanner.answers_within(0):
                assert values_of(scanner.receive("getScannerResults")["result"][0]) == {"f:a": "old"}
        assert writer.receive("put") == {"result": None}
        assert checker.receive("checkAndPut") == {"result": False}
        assert table.get("r") == {"f:a": "new"}


def test_writes_that_ask_for_no_sync_do_not_wait_but_are_synced_later(launch: Launch) -> None:
    server = launch()
    with open_table(server.address) as table:
        relaxed = Table.create(table.connection, durability="ASYNC_WAL")
        with tampering_with_syncs(server, HOLD) as trace:
            table.put("async", {"f:a": "1"}, durability="ASYNC_WAL")
            wait_until(lambda: "sync(" in trace.read_text(), "the background sync")
            table.put("skip", {"f:a": "1"}, durability="SKIP_WAL")
            relaxed.put("default", {"f:a": "1"})
        assert (list(table.contents()), list(relaxed.contents())) == (["async", "skip"], ["default"])


def test_a_failed_sync_is_an_unknown_outcome_and_the_store_recovers(launch: Launch) -> None:
    server = launch()
    with open_table(server.address) as table:
        table.put("before", {"f:a": "1"})
        with tampering_with_syncs(server, "error=EIO"), refused("TIOError", "outcome unknown"):
            table.put("during", {"f:a": "1"})

        def accepts_writes() -> bool:
            try:
                table.put("after", {"f:a": "1"})
            except CallError:
                return False
            return True

        wait_until(accepts_writes, "the store to reopen")
        served = table.contents()
    assert {"before", "after"} <= served.keys()
    server.kill()
    server.start()
    with open_table(server.address, table.name) as reopened:
        assert reopened.contents() == served
