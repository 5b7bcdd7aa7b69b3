"""`cellar copy` between embedded stores. tests/hbase has the way to a cluster and back."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from support.client import Connection, noise, open_table, pack
from support.data_types import Key
from support.process import MIB, Launch, Server, failed_start
from support.riak import Riak
from support.stores import BULK_ROWS, cellar, contents, create, fails, fill, kill_midway, succeeds
from support.waiting import now_ms, wait_until

# Runs a command, and prints its peak in KiB.
PEAK_MEMORY = (
    *("env", "MALLOC_CONF=dirty_decay_ms:0", sys.executable, "-c"),
    "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)",
)


@pytest.fixture(scope="module")
def original(tmp_path_factory: pytest.TempPathFactory) -> tuple[Path, object]:
    with Server(tmp_path_factory.mktemp("original")) as server:
        fill(server)
        return server.data, contents(server)


@pytest.fixture
def command(original: tuple[Path, object], tmp_path: Path) -> tuple[object, ...]:
    return ("copy", "--from", original[0], "--to", tmp_path / "data")


def table_names(server: Server) -> list[str]:
    with Connection(2, server.address) as connection:
        return [name["qualifier"] for name in connection.getTableNamesByPattern(includeSysTables=False)]


def test_a_killed_copy_is_not_served_and_resumes(original: tuple[Path, object], command, tmp_path: Path) -> None:
    kill_midway(tmp_path / "data", *command)
    assert "has not finished" in failed_start(tmp_path / "data")
    assert "unfinished copy" in fails(*command, "--table", "bulk")
    assert "unfinished copy" in fails("copy", "--from", tmp_path / "data", "--to", tmp_path / "further")
    left = re.search(r"resumed .* (\d+) rows left", succeeds(*command))
    assert left
    assert int(left[1]) < BULK_ROWS
    with Server(tmp_path) as server:
        assert contents(server) == original[1]
    assert "already holds" in fails(*command)


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        (lambda table: table.put("0000", {"f:b": "v"}), "'f:b' of row '0000' has a version that the destination lacks"),
        (lambda table: table.delete("0001"), "row '0001' has a version that the source lacks"),
        (lambda table: table.put("0002", {"f:a": "v"}, timestamp=table.versions("0002")[0][2]), "row '0002' differs"),
    ],
)
def test_a_source_that_changed_fails_verification(original, tmp_path: Path, change, difference: str) -> None:
    source = shutil.copytree(original[0], tmp_path / "source" / "data")
    command = ("copy", "--from", source, "--to", tmp_path / "data", "--table", "bulk")
    kill_midway(tmp_path / "data", *command)
    with Server(source.parent) as server, open_table(server.address, "bulk") as table:
        change(table)
    assert difference in fails(*command)
    assert "emptied 1 tables" in succeeds("copy", "--abandon", "--to", tmp_path / "data")
    assert "resumed" not in succeeds(*command)
    assert "no unfinished copy" in fails("copy", "--abandon", "--to", tmp_path / "data")


def test_it_takes_what_is_chosen_and_mixes_into_nothing(command, tmp_path: Path) -> None:
    with Server(tmp_path) as server, Connection(2, server.address) as connection, Riak(server.riak_http_port) as riak:
        create(connection, "bulk").put("mine", {"f:a": "v"})
        create(connection, "empty", {"name": "f", "maxVersions": 9})
        Key(riak, "counters", "b").update({"increment": 1})
    assert "already holds rows in table 'bulk'" in fails(*command, "--table", "bulk")
    assert "already holds data types" in fails(*command, "--data-types")
    assert "other families" in fails(*command, "--table", "empty")
    assert "does not exist" in fails(*command, "--table", "missing")
    succeeds(*command, "--table", "sealed")
    with Server(tmp_path) as server, open_table(server.address, "bulk") as table:
        assert table_names(server) == ["bulk", "empty", "sealed"]
        assert table.contents() == {"mine": {"f:a": "v"}}


def test_a_store_that_was_only_started_takes_data_types(command, tmp_path: Path) -> None:
    Server(tmp_path).stop()
    succeeds(*command, "--data-types")
    with Server(tmp_path) as server, Riak(server.riak_http_port) as riak:
        assert Key(riak, "counters", "b").value() == 5
        assert table_names(server) == []


def test_a_source_must_exist_be_stopped_and_be_readable(launch: Launch, tmp_path: Path) -> None:
    server = launch()
    with open_table(server.address) as table:
        table.disable()
    assert "in use" in fails("copy", "--from", server.data, "--to", tmp_path / "data")
    server.stop()
    assert "is disabled" in fails("copy", "--from", server.data, "--to", tmp_path / "data")
    assert "not a Cellar data directory" in fails("copy", "--from", tmp_path / "typo", "--to", tmp_path / "data")
    assert list(tmp_path.iterdir()) == []


def test_a_cell_keeps_its_lifetime(launch: Launch, tmp_path: Path) -> None:
    server = launch()
    with open_table(server.address) as table:
        table.put("brief", {"f:a": "v"}, timestamp=1000, attributes={"_ttl": pack(now_ms() + 1000)})
        table.put("lasting", {"f:a": "v"})
    server.stop()
    succeeds("copy", "--from", server.data, "--to", tmp_path / "data")
    with Server(tmp_path) as copy, open_table(copy.address, table.name) as table:
        wait_until(lambda: list(table.contents()) == ["lasting"], "the cell to expire")


def test_a_row_larger_than_its_memory_is_copied(launch: Launch, tmp_path: Path) -> None:
    server = launch()
    with open_table(server.address) as table:
        value = noise(1, MIB)
        for number in range(400):
            table.put("huge", {f"f:{number}": value})
    server.stop()
    outcome = cellar(
        "copy", "--from", server.data, "--to", tmp_path / "data", "--table", table.name, prefix=PEAK_MEMORY
    )
    assert " 1 rows, 400 cells" in outcome.stdout
    assert int(outcome.stdout.split()[-1]) * 1024 < 300 * MIB


def test_a_cluster_without_its_scheme_is_not_taken_for_a_directory(tmp_path: Path) -> None:
    refused = cellar("copy", "--from", tmp_path, "--to", "localhost:2181/hbase")
    assert refused.returncode == 2
    assert "zk://" in refused.stderr
