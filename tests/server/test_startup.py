"""Starting up, and refusing to."""

import subprocess
import urllib.request
from pathlib import Path

import pytest

from support.client import open_table
from support.process import HOST, Launch, Server, failed_start, serve_command
from support.waiting import PATIENCE_SECONDS


def refusal(data: Path) -> str:
    """The one line with which the server declines a directory."""
    lines = failed_start(data).splitlines()
    assert len(lines) == 1
    return lines[0]


def test_health_answers_200(server: Server) -> None:
    with urllib.request.urlopen(f"http://{HOST}:{server.admin_port}/health", timeout=PATIENCE_SECONDS) as response:
        assert response.status == 200


def test_a_new_directory_gets_a_format_version(server: Server) -> None:
    assert (server.data / "FORMAT").read_text() == "cellar-format 1\n"


def test_an_existing_empty_directory_is_adopted(tmp_path: Path) -> None:
    (tmp_path / "data").mkdir()
    Server(tmp_path).stop()
    assert (tmp_path / "data" / "FORMAT").exists()


def test_a_second_server_on_a_directory_is_refused(server: Server) -> None:
    assert "in use" in refusal(server.data)
    with open_table(server.address) as table:
        assert table.increment("r", "f:n") == 1


def test_a_newer_format_is_refused_and_left_alone(launch: Launch) -> None:
    server = launch()
    server.stop()
    (server.data / "FORMAT").write_text("cellar-format 2\n")
    before = {path: path.read_bytes() for path in server.data.rglob("*") if path.is_file()}
    assert "newer" in refusal(server.data)
    assert {path: path.read_bytes() for path in server.data.rglob("*") if path.is_file()} == before


def test_somebody_elses_directory_is_refused_and_left_alone(tmp_path: Path) -> None:
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a Cellar data directory" in refusal(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("content", ["", "something else\n", "cellar-format x\n"])
def test_an_unreadable_format_is_refused(tmp_path: Path, content: str) -> None:
    (tmp_path / "FORMAT").write_text(content)
    assert str(tmp_path) in refusal(tmp_path)


@pytest.mark.parametrize(
    ("option", "value", "mention"),
    [("--memory", "127MiB", "128"), ("--memory", "plenty", "plenty"), ("--thrift", "no-port", "no-port")],
)
def test_a_bad_option_is_explained(tmp_path: Path, option: str, value: str, mention: str) -> None:
    assert mention in failed_start(tmp_path, option, value)


def test_a_port_in_use_is_named(server: Server, tmp_path: Path) -> None:
    assert server.address in failed_start(tmp_path, "--thrift", server.address)


def stop_with_rows(server: Server) -> tuple[str, Path]:
    """Returns the name of a table with 100 rows, and the log that holds them."""
    with open_table(server.address) as table:
        for number in range(100):
            table.put(f"{number:03}", {"f:a": "x" * 1000})
    server.stop()
    return table.name, max((server.data / "store").glob("*.log"))


def test_a_log_that_lost_acknowledged_writes_is_refused_until_that_is_accepted(launch: Launch) -> None:
    server = launch()
    name, log = stop_with_rows(server)
    damaged = bytearray(log.read_bytes())
    damaged[len(damaged.rstrip(b"\0")) // 2] ^= 1
    log.write_bytes(damaged)
    assert "log is damaged" in failed_start(server.data)
    assert log.read_bytes() == damaged

    (server.data / "SYNCED").unlink()
    server.start()
    with open_table(server.address, name) as table:
        assert 40 < len(table.contents()) < 60


def test_a_log_whose_unsynced_end_is_torn_opens_by_itself(launch: Launch) -> None:
    server = launch()
    name, log = stop_with_rows(server)
    with log.open("r+b") as torn:
        torn.seek(len(torn.read().rstrip(b"\0")))
        torn.write(b"\1\2\3\4\x10\0\1" + b"\xaa" * 100)  # A record of 16 bytes with the wrong checksum.
    server.start()
    with open_table(server.address, name) as table:
        assert len(table.contents()) == 100


@pytest.mark.parametrize("name", ["store", "store/LOCK", "SYNCED"])
def test_a_store_that_may_not_be_written_is_refused(launch: Launch, name: str) -> None:
    # There even root has only an owner's rights.
    unprivileged = ["unshare", "--user"]
    if subprocess.run([*unprivileged, "true"], check=False).returncode != 0:
        pytest.skip("needs user namespaces")
    server = launch()
    server.stop()
    (server.data / name).chmod(0o500)
    command = [*unprivileged, *serve_command(server.data)]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    (server.data / name).chmod(0o700)
    assert outcome.returncode > 0
    assert "Permission denied" in outcome.stderr
