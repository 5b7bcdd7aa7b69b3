"""On a full disk writes fail clearly, reads go on, and writes resume once there is room."""

import resource
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import pytest

from support.client import CallError, Table, noise, open_table, refused
from support.data_types import Key
from support.metrics import Metrics
from support.process import MIB, Launch, Server
from support.riak import Riak
from support.sites import Site, Wire, await_streaming
from support.waiting import wait_until


@pytest.fixture
def small_disk(tmp_path: Path) -> Iterator[Path]:
    """A file system of 32 MiB, which lasts as long as the process in whose namespace it is mounted."""
    script = 'mount -t tmpfs -o size=32m none "$0" && echo mounted && exec cat'
    command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout
        if not holder.stdout.readline():
            pytest.skip("needs user namespaces")
        yield Path(f"/proc/{holder.pid}/root{tmp_path}")


def put_data_on(disk: Path, directory: Path) -> None:
    (disk / "data").mkdir()
    (directory / "data").symlink_to(disk / "data")


def fill(disk: Path) -> Path:
    ballast = disk / "ballast"
    with pytest.raises(OSError, match="No space left"):
        ballast.write_bytes(bytes(32 * MIB))
    return ballast


def takes(table: Table, row: str, value: str) -> bool:
    with suppress(CallError):
        table.put(row, {"f:a": value})
        return True
    return False


def expect_only_reads(server: Server, table: Table, rows: dict[str, dict[str, str]]) -> None:
    assert table.contents() == rows
    assert all(table.get(row) == cells for row, cells in rows.items())
    with pytest.raises(CallError, match="takes no writes after a disk failure") as refusal:
        table.put("refused", {"f:a": "v"})
    assert refusal.value.can_retry
    with refused("TIOError", "takes no writes"):
        Table.create(table.connection)
    with Riak(server.admin_port) as admin:
        admin.get("/health").expect(200)
    assert Metrics(server).total("cellar_store_writable") == 0


def test_a_limit_on_file_sizes(launch: Launch) -> None:
    server = launch()
    with open_table(server.address) as table, Riak(server.riak_http_port) as riak:
        table.put("before", {"f:a": "1"})
        members = Key(riak, "sets")
        members.update({"add": "before"})
        unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, unlimited[1]))
        with refused("TIOError", "outcome unknown"):
            table.put("during", {"f:a": "2"})
        expect_only_reads(server, table, {"before": {"f:a": "1"}})
        assert members.value() == ["before"]
        members.send({"add": "during"}).expect(503, "takes no writes")

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        wait_until(lambda: takes(table, "after", "3"), "writes to resume")
        assert table.contents() == {"before": {"f:a": "1"}, "after": {"f:a": "3"}}
        assert Metrics(server).total("cellar_store_writable") == 1


def test_a_file_system_that_writes_fill(small_disk: Path, tmp_path: Path) -> None:
    ballast = small_disk / "ballast"
    ballast.write_bytes(bytes(28 * MIB))
    put_data_on(small_disk, tmp_path)
    rows: dict[str, dict[str, str]] = {}
    with Server(tmp_path) as server, open_table(server.address) as table:
        while takes(table, str(len(rows)), value := noise(len(rows), 50_000)):
            rows[str(len(rows))] = {"f:a": value}
        assert len(rows) > 10
        expect_only_reads(server, table, rows)
        with refused("TIOError", "No space left"):
            table.put("refused", {"f:a": "v"})

        ballast.unlink()
        wait_until(lambda: takes(table, "after", "v"), "writes to resume")
        server.kill()
        server.start()
        with open_table(server.address, table.name) as reopened:
            assert reopened.contents() == rows | {"after": {"f:a": "v"}}


@pytest.mark.parametrize("end", [Server.stop, Server.kill])
def test_a_start_on_a_full_disk(small_disk: Path, tmp_path: Path, end: Callable[[Server], None]) -> None:
    put_data_on(small_disk, tmp_path)
    rows = {"before": {"f:a": "1"}}
    with Server(tmp_path) as server:
        site = Site("alone", server)
        site.update("sets/k", add="before")
        with open_table(server.address) as first:
            first.put_rows(rows)
        end(server)
        ballast = fill(small_disk)
        server.start()
        end(server)
        server.start()
        with open_table(server.address, first.name) as table:
            expect_only_reads(server, table, rows)
            assert site.value("sets/k") == ["before"]
            site.send("POST", site.path("sets/k"), {"add": "during"}).expect(503, "No space left")

            ballast.unlink()
            wait_until(lambda: takes(table, "after", "2"), "writes to resume")
            site.update("sets/k", add="after")
        server.kill()
        server.start()
        with open_table(server.address, first.name) as table:
            assert table.contents() == rows | {"after": {"f:a": "2"}}
        assert site.value("sets/k") == ["after", "before"]


def test_a_site_that_starts_on_a_full_disk_catches_up(small_disk: Path, tmp_path: Path, launch: Launch) -> None:
    put_data_on(small_disk, tmp_path)
    eu = Site("eu", launch("--site", "eu"))
    with closing(Wire(eu)) as wire, Server(tmp_path, "--site", "us", "--peer", wire.address) as server:
        us = Site("us", server)
        await_streaming(eu, us)
        us.update("sets/k", add="before")
        eu.await_value("sets/k", ["before"])
        identity = us.status()["id"]
        server.stop()
        ballast = fill(small_disk)
        server.start()
        eu.update("sets/k", add="during")
        assert "takes no writes" in us.await_peer(None, "unreachable")["problem"]
        assert us.value("sets/k") == ["before"]

        ballast.unlink()
        us.await_value("sets/k", ["before", "during"])
        us.update("sets/k", remove="before")
        eu.await_value("sets/k", ["during"])
        assert us.status()["id"] == identity
